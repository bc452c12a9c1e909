"""Links in feeds and other documents: making them absolute, and showing them without their credentials."""

from urllib.parse import urljoin

from sourcefold.text.private_urls import has_credentials, public_url

__all__ = ["has_credentials", "public_url", "resolve"]


def resolve(base: str, link: str) -> str:
    if not link or link.startswith(("https://", "http://")):
        return link
    try:
        return urljoin(base, link)
    except ValueError:
        return ""
