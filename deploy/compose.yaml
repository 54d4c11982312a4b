# MemoryHub, its Postgres and Open WebUI. docs/operating.md has the steps.
name: memoryhub

services:
  memoryhub:
    build:
      context: ..
      dockerfile: deploy/Dockerfile
    # Any other setting goes there, such as MEMORYHUB_OIDC_ISSUER: see docs/settings.md.
    env_file: .env
    environment:
      MEMORYHUB_DATABASE_URL: postgres://memoryhub:${POSTGRES_PASSWORD:?Set it in deploy/.env}@postgres/memoryhub
      # Where people's browsers reach it. Open WebUI's own calls go to http://memoryhub:8000.
      MEMORYHUB_URL: ${MEMORYHUB_URL:-http://localhost:8000}
    ports:
      - 127.0.0.1:8000:8000
    volumes:
      - data:/data
      - models:/cache
    depends_on:
      postgres:
        condition: service_healthy
    init: true
    stop_grace_period: 20s
    restart: unless-stopped

  postgres:
    image: pgvector/pgvector:pg17
    # A failed statement would otherwise put memory text in the log.
    command: postgres -c log_min_error_statement=panic -c log_error_verbosity=terse -c shared_buffers=256MB
    environment:
      POSTGRES_USER: memoryhub
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      # Over TCP, since the server that runs during the first set-up has only a socket.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=memoryhub]
      interval: 5s
      start_period: 1m
    shm_size: 512mb
    restart: unless-stopped

  open-webui:
    image: ghcr.io/open-webui/open-webui:v0.12.4
    environment:
      OLLAMA_BASE_URL: ${OLLAMA_BASE_URL:-http://host.docker.internal:11434}
      WEBUI_SECRET_KEY: ${WEBUI_SECRET_KEY:?Set it in deploy/.env}
    extra_hosts:
      - host.docker.internal:host-gateway
    ports:
      - 127.0.0.1:3000:8080
    volumes:
      - open-webui:/app/backend/data
    restart: unless-stopped

volumes:
  data:
  models:
  open-webui:
  postgres:
