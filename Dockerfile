FROM python:3.11-slim
COPY . /src
RUN pip install --no-cache-dir /src && rm -rf /src && useradd --uid 10001 --create-home docmux
USER 10001
WORKDIR /docs
EXPOSE 8080
ENTRYPOINT ["docmux", "serve", "--transport", "http", "--host", "0.0.0.0", "--port", "8080"]
