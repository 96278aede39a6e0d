# An application that knows nothing of seajam.
ARG BASE=debian:bookworm-slim
FROM ${BASE}
RUN apt-get update && apt-get install -y --no-install-recommends python3-serial
WORKDIR /app
COPY nm3_ping.py .
