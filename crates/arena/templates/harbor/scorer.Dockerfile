# Add here whatever else the scorer needs.
RUN apt-get update && apt-get install --yes --no-install-recommends python3 python3-numpy && rm -rf /var/lib/apt/lists/*
