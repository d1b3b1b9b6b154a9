# Three nodes behind nginx on http://localhost:4040. From this folder:
#   POSTGRES_PASSWORD=... NATS_TOKEN=... docker compose up --build
# Use letters and digits for both, since they go into URLs.

services:
  postgres:
    image: postgres:17
    environment:
      POSTGRES_USER: turnhall
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?}
    volumes: [postgres:/var/lib/postgresql/data]
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, turnhall]
      interval: 2s
    restart: unless-stopped

  nats:
    image: nats:2.10
    command: [--auth, "${NATS_TOKEN:?}"]
    restart: unless-stopped

  node:
    build: {context: ../.., dockerfile: examples/deploy/Dockerfile}
    deploy: {replicas: 3}
    ulimits: {nofile: 65536}
    init: true
    # Bubblewrap needs these to confine hand-ins. Without assignments, take the line out.
    security_opt: [seccomp=unconfined, apparmor=unconfined, systempaths=unconfined, no-new-privileges=true]
    environment:
      TURNHALL_DATABASE: postgresql://turnhall:${POSTGRES_PASSWORD}@postgres/turnhall
      TURNHALL_NATS: nats://${NATS_TOKEN}@nats:4222
      TURNHALL_PROXY: 172.28.0.0/16
    depends_on:
      postgres: {condition: service_healthy}
      nats: {condition: service_started}
    restart: unless-stopped

  balancer:
    image: nginx:stable
    configs: [{source: balancer, target: /etc/nginx/nginx.conf}]
    ulimits: {nofile: 163840}
    ports: ["127.0.0.1:4040:80"]
    depends_on: [node]
    restart: unless-stopped

configs:
  balancer:
    content: |
      user nginx;
      worker_processes auto;
      # A player takes two connections, and one worker may be handed all 60,000 players of the three nodes.
      worker_rlimit_nofile 163840;
      events { worker_connections 150000; }
      http {
        map $$http_upgrade $$turnhall_connection { default upgrade; "" close; }
        upstream any { server node:4040; }
        upstream sticky { hash $$remote_addr consistent; server node:4040; }
        server {
          listen 80;
          access_log off;
          proxy_http_version 1.1;
          proxy_set_header Host $$http_host;
          proxy_set_header Upgrade $$http_upgrade;
          proxy_set_header Connection $$turnhall_connection;
          proxy_set_header X-Forwarded-For $$remote_addr;
          proxy_set_header X-Forwarded-Host $$http_host;
          proxy_set_header X-Forwarded-Proto $$scheme;
          proxy_set_header X-Forwarded-Prefix "";
          location ~ ^/api/(assignments/[^/]+/hand-ins|worker/jobs/[^/]+)$$ {
            client_max_body_size 24m;
            proxy_pass http://any;
          }
          location ~ ^/api/assignments/[^/]+/import$$ {
            client_max_body_size 130m;
            proxy_request_buffering off;
            proxy_pass http://any;
          }
          location / { proxy_pass http://any; }
          location /socket.io/ { proxy_pass http://sticky; }
        }
      }

networks:
  default:
    ipam: {config: [{subnet: 172.28.0.0/16}]}

volumes:
  postgres:
