# See docs/service.md.
name: companion

x-logging: &logging
  driver: local  # It rotates.

x-companion: &companion
  build: .
  init: true
  restart: unless-stopped
  stop_grace_period: 30s
  env_file:
    - {path: companion.env, required: false}
  volumes:
    - home:/data  # Job leases are file locks in it, so it must be on a local disk.
    - models:/cache
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  logging: *logging

services:
  companion:
    <<: *companion
    # The container's own loopback cannot be published. The host's side of the port is loopback only.
    command: [run, --unattended, --web-host, 0.0.0.0]
    ports: ["127.0.0.1:8765:8765"]
    depends_on: [redis]

  worker:
    <<: *companion
    command: [worker]
    cpu_shares: 128  # Replies get the cores first.
    depends_on: [redis, companion]

  redis:
    image: redis:7-alpine
    command: [redis-server, --save, ""]  # It holds only job ids.
    restart: unless-stopped
    logging: *logging

volumes:
  home:
  models:
