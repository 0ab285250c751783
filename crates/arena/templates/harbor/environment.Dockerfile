FROM debian:13.1-slim
RUN apt-get update \
    && apt-get install --yes --no-install-recommends build-essential ca-certificates cargo curl golang python3 python3-numpy \
    && rm -rf /var/lib/apt/lists/*
RUN useradd --create-home contestant && mkdir -p /app/output && chown -R contestant /app
COPY input /app/input
COPY prompt.md /app/prompt.md
WORKDIR /app
