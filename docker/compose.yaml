# See docs/docker.md. Secrets go in a file .env beside this one. Every port is published on loopback alone.
name: fairline

services:
  fairline:
    image: fairline
    pull_policy: build
    build:
      context: ..
      dockerfile: docker/Dockerfile
    env_file:
      - path: .env
        required: false
    environment:
      FAIRLINE_DASHBOARD_HOST: 0.0.0.0  # inside the container, whose loopback the host cannot reach
    ports:
      - 127.0.0.1:8642:8642
    volumes:
      - home:/data
    init: true
    restart: unless-stopped
    stop_grace_period: 30s
    read_only: true
    tmpfs:
      - /tmp
    cap_drop:
      - ALL
    security_opt:
      - no-new-privileges:true
    logging: &logging
      driver: local  # which rotates
    depends_on:
      postgres:
        condition: service_healthy
        required: false
      mosquitto:
        condition: service_started
        required: false

  postgres:
    profiles: [postgres]
    image: postgres:17-alpine
    environment:
      POSTGRES_USER: fairline
      POSTGRES_PASSWORD: ${DATABASE_PASSWORD:-}  # with none, it refuses to start
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, fairline]
      interval: 5s
      retries: 12
    restart: unless-stopped
    logging: *logging

  mosquitto:
    profiles: [mqtt]
    image: eclipse-mosquitto:2
    environment:
      MQTT_PASSWORD: ${MQTT_PASSWORD:-}
    command:
      - sh
      - -ec
      - |
        : "$${MQTT_PASSWORD:?Set it in docker/.env}"
        umask 077
        rm -f /mosquitto/data/passwords
        mosquitto_passwd -c -b /mosquitto/data/passwords fairline "$$MQTT_PASSWORD"
        chown mosquitto:mosquitto /mosquitto/data/passwords
        exec mosquitto -c /etc/fairline-mosquitto.conf
    ports:
      - 127.0.0.1:1883:1883
    volumes:
      - ./mosquitto.conf:/etc/fairline-mosquitto.conf:ro
      - mosquitto:/mosquitto/data
    restart: unless-stopped
    logging: *logging

volumes:
  home:
  postgres:
  mosquitto:
