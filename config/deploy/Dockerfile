# This file has not been run by the project. From the top of the tree:
#
#   docker build -f config/deploy/Dockerfile -t planetd .
#   docker run -p 127.0.0.1:8080:8080 -v planetd:/var/cache/planetd planetd
FROM gcc:16-trixie AS build
COPY --from=node:26-trixie-slim /usr/local /usr/local
COPY . /src
RUN make -C /src clean && make -C /src deb

FROM debian:trixie-slim
COPY --from=build /src/build/*.deb /tmp/
RUN apt-get update && apt-get install -y --no-install-recommends /tmp/*.deb && \
    rm -rf /tmp/*.deb /var/lib/apt/lists && install -d -o nobody /var/cache/planetd
USER nobody
VOLUME /var/cache/planetd
EXPOSE 8080
ENTRYPOINT ["planetd", "serve", "--listen", "0.0.0.0:8080", "--cache", "/var/cache/planetd/planetd.db"]
