# The `ise` command. Build from the repository's root: docker build -f docker/Dockerfile .
FROM python:3.11-slim-bookworm

COPY . /tmp/source
RUN pip install --no-cache-dir "/tmp/source[parquet,plots]" \
    && rm -r /tmp/source \
    && useradd --create-home --uid 1000 ise \
    && chmod 700 /home/ise

USER ise
WORKDIR /files
ENTRYPOINT ["ise"]
CMD ["--help"]
