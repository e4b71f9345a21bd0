# Make both secrets once, and keep them. A node refuses an ADMIN_TOKEN that could be guessed,
# and the password goes into a URL, so it must have only letters and digits.
#   export ADMIN_TOKEN=$(openssl rand -hex 32) POSTGRES_PASSWORD=$(openssl rand -hex 32)
#   docker compose -f deploy/compose.yaml up --build
name: breakwater

x-node: &node
  build: { context: .., dockerfile: deploy/Dockerfile }
  restart: unless-stopped
  environment:
    DATABASE_URL: postgres://breakwater:${POSTGRES_PASSWORD:?}@postgres/breakwater
    REDIS_URL: redis://redis
    ADMIN_TOKEN: ${ADMIN_TOKEN:?make a strong one with openssl rand -hex 32}
    TRUST_PROXY: "1"
    SHUTDOWN_NOTICE: 2s
  # nginx finds every node by this name.
  networks:
    default: { aliases: [nodes] }
  depends_on:
    postgres: { condition: service_healthy }
    redis: { condition: service_started }

services:
  node1: *node
  node2: *node

  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: breakwater
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?}
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      test: ["CMD", "pg_isready", "-h", "127.0.0.1", "-U", "breakwater"]
      interval: 2s
      retries: 30

  redis:
    image: redis:7
    restart: unless-stopped
    command: ["redis-server", "--save", "", "--maxmemory", "1gb", "--maxmemory-policy", "allkeys-lru"]

  nginx:
    image: nginx:stable
    restart: unless-stopped
    ports: ["127.0.0.1:8080:8080"]
    volumes: ["./nginx.conf:/etc/nginx/conf.d/default.conf:ro"]
    depends_on:
      node1: { condition: service_healthy }
      node2: { condition: service_healthy }

volumes:
  postgres:
