x-confined: &confined
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  restart: unless-stopped
  stop_grace_period: 35s # above FEWTONE_SHUTDOWN_SECONDS, so that running requests finish

services:
  fewtone:
    <<: *confined
    build: .
    environment:
      FEWTONE_API_KEYS: ${FEWTONE_API_KEYS:-}
      FEWTONE_SIGNING_KEYS: ${FEWTONE_SIGNING_KEYS:-}
      FEWTONE_SOURCES: ${FEWTONE_SOURCES:-} # a folder also needs a volume, and S3 its AWS_* variables
      FEWTONE_CORS_ORIGINS: ${FEWTONE_CORS_ORIGINS:-}
      FEWTONE_THREADS: ${FEWTONE_THREADS:-4} # each worker takes memory of its own
    deploy:
      replicas: 2
      resources:
        limits:
          memory: 4G # fits the default limits and four workers: see docs/running.md

  nginx:
    <<: *confined
    image: nginx:stable-alpine
    user: "101:101"
    ports: ["127.0.0.1:8000:8080"]
    volumes: ["./deploy/nginx.conf:/etc/nginx/nginx.conf:ro"]
    tmpfs: ["/tmp:size=1g,mode=1777"] # bodies in transit, and the cache
    depends_on:
      fewtone:
        condition: service_healthy
    deploy:
      resources:
        limits:
          memory: 1280M # the tmpfs counts too
