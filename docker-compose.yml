# The arena as containers. docs/deploy.md says how to make the .env file that it needs.
name: escoba-arena

x-arena: &arena
  build: .
  init: true
  restart: unless-stopped
  environment: &servers
    ARENA_DATABASE_URL: postgresql://arena:${POSTGRES_PASSWORD:?set it in .env}@postgres:5432/arena
    ARENA_REDIS_URL: redis://:${REDIS_PASSWORD:?set it in .env}@redis:6379/0
    # These have no value here, so they are passed on from .env if it sets them.
    ARENA_LANGUAGE:
    ARENA_LEASE_SECONDS:
    ARENA_RECONNECT_GRACE:
    UV_DEFAULT_INDEX:
  depends_on:
    postgres: {condition: service_healthy}
    redis: {condition: service_healthy}

# Docker's own confinement forbids the namespaces that the bots' sandbox is made of.
x-sandbox: &sandbox
  - seccomp=unconfined
  - apparmor=unconfined
  - systempaths=unconfined

x-check: &check {interval: 10s, timeout: 10s, retries: 3, start_period: 30s}

services:
  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: arena
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    command: [postgres, -c, max_connections=500]
    volumes: ["database:/var/lib/postgresql/data"]
    healthcheck:
      <<: *check
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, arena]

  redis:
    image: redis:7
    restart: unless-stopped
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?set it in .env}
    command: [redis-server, --save, "", --requirepass, "${REDIS_PASSWORD:?set it in .env}"]
    healthcheck:
      <<: *check
      test: [CMD-SHELL, redis-cli ping | grep -q PONG]

  referee:
    <<: *arena
    command: [arena, referee, --host, 0.0.0.0, --no-tls]
    environment:
      <<: *servers
      ARENA_REFEREE_CERTIFICATE:
      ARENA_REFEREE_KEY:
    volumes: ["./tls:/home/arena/tls:ro"]
    security_opt: *sandbox
    ports: ["${REFEREE_HOST:-127.0.0.1}:${REFEREE_PORT:-50051}:50051"]
    healthcheck:
      <<: *check
      test: [CMD, python, -m, workers.alive, referee]

  worker:
    <<: *arena
    command: [arena, worker]
    security_opt: *sandbox
    healthcheck:
      <<: *check
      test: [CMD, python, -m, workers.alive, worker]

  web:
    <<: *arena
    command: [arena, web, --host, 0.0.0.0, --no-tls]
    environment:
      <<: *servers
      ARENA_ORGANISER_TOKEN: ${ARENA_ORGANISER_TOKEN:?set it in .env}
      ARENA_REFEREE_ADDRESS: ${ARENA_REFEREE_ADDRESS:-0.0.0.0:${REFEREE_PORT:-50051}}
      ARENA_TRUSTED_PROXIES:
    ports: ["${WEB_HOST:-127.0.0.1}:${WEB_PORT:-8000}:8000"]
    healthcheck:
      <<: *check
      test:
        - CMD
        - python
        - -c
        - import urllib.request as web; web.urlopen("http://127.0.0.1:8000/api/v1/health")

volumes:
  database:
