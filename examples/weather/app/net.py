"""A project on an older httpx, for the README's examples. It is read, and never run."""

import httpx

PROXIES = {"https://": "http://proxy.example.org:3128"}


def forecast(city: str) -> str:
    client = httpx.Client(proxies=PROXIES)
    return client.get("https://weather.example.org/", params={"city": city}).text
