# For Python 3.15, stringzilla has no wheel yet, and this image has no compiler.
FROM python:3.14-slim

# The source is mounted, so that only the installed package is in the image.
RUN --mount=type=bind,target=/source \
    pip install --no-cache-dir "/source[server,redis]" \
    && useradd --system --uid 10001 sourcefold \
    && install -d -o sourcefold /data

USER 10001
ENV SOURCEFOLD_HOME=/data
VOLUME /data
EXPOSE 8888
HEALTHCHECK CMD ["python", "-c", "import http.client as c; s = c.HTTPConnection('127.0.0.1', 8888); s.request('GET', '/healthz'); exit(s.getresponse().status != 200)"]
# It does not start without SOURCEFOLD_TOKEN or --behind-proxy.
ENTRYPOINT ["sourcefold", "serve", "--host", "0.0.0.0"]
