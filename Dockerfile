FROM python:3.11-slim
# The git plugin runs the git program.
RUN apt-get update && apt-get install -y --no-install-recommends git && rm -rf /var/lib/apt/lists/*
COPY . /src
RUN pip install --no-cache-dir "/src[all]" && rm -rf /src && useradd --uid 10001 --create-home docmux
USER 10001
WORKDIR /docs
EXPOSE 8080
ENTRYPOINT ["docmux", "serve", "--transport", "http", "--host", "0.0.0.0", "--port", "8080"]
