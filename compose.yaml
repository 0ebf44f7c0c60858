# The inbox on PostgreSQL. docs/guides/deploy.md says how to make the secrets.
services:
  inbox:
    build: .
    restart: unless-stopped
    ports: ["127.0.0.1:8080:8080"]
    depends_on:
      postgres: {condition: service_healthy}
    environment:
      WEBHOOK_DATABASE: postgres://inbox@postgres/inbox
      WEBHOOK_DATABASE_PASSWORD_FILE: /run/secrets/database
      WEBHOOK_ADMIN_TOKEN_FILE: /run/secrets/admin
      WEBHOOK_STRIPE_SECRET_FILE: /run/secrets/stripe
      WEBHOOK_LOG_FORMAT: json
    secrets: [database, admin, stripe]
  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: inbox
      POSTGRES_PASSWORD_FILE: /run/secrets/database
    secrets: [database]
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=inbox]
      interval: 2s
      retries: 30
secrets:
  database: {file: secrets/database}
  admin: {file: secrets/admin}
  stripe: {file: secrets/stripe}
volumes:
  postgres:
