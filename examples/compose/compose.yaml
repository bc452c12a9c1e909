# Open WebUI on http://localhost:3000, with sourcefold as its web search and its page loader.
#   SOURCEFOLD_TOKEN=... docker compose up
services:
  sourcefold:
    build: ../..
    command: [--allow-host, sourcefold, --config, /etc/sourcefold.toml]
    environment:
      SOURCEFOLD_TOKEN: ${SOURCEFOLD_TOKEN:?choose a token}
    volumes:
      - ./sourcefold.toml:/etc/sourcefold.toml:ro
    ports:
      - 127.0.0.1:8888:8888
    depends_on: [redis]
    restart: unless-stopped

  redis:
    image: redis:8-alpine
    volumes:
      - redis:/data
    restart: unless-stopped

  open-webui:
    image: ghcr.io/open-webui/open-webui:main
    # It reads these on its first start, and from then on keeps them in its admin settings.
    environment:
      ENABLE_WEB_SEARCH: "true"
      WEB_SEARCH_ENGINE: tavily
      WEB_LOADER_ENGINE: tavily
      TAVILY_API_BASE_URL: http://sourcefold:8888/tavily
      TAVILY_API_KEY: ${SOURCEFOLD_TOKEN:?choose a token}
    volumes:
      - open-webui:/app/backend/data
    ports:
      - 127.0.0.1:3000:8080
    depends_on: [sourcefold]
    restart: unless-stopped

volumes:
  redis:
  open-webui:
