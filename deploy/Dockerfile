# Build from the repository's root: docker build -f deploy/Dockerfile -t metier .
FROM rust:1.95-bookworm AS build
WORKDIR /source
COPY Cargo.toml Cargo.lock ./
COPY crates crates
RUN cargo build --release --locked --package metier

FROM debian:bookworm-slim
# git fetches sources; Python runs the scripts of most published skills.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends ca-certificates git python3 \
    && rm -rf /var/lib/apt/lists/* \
    && install --directory --owner 65532 --group 65532 /var/lib/metier
COPY --from=build /source/target/release/metier /usr/local/bin/metier
USER 65532:65532
ENV HOME=/var/lib/metier METIER_HOME=/var/lib/metier
WORKDIR /var/lib/metier
EXPOSE 7700
ENTRYPOINT ["metier"]
CMD ["serve", "--listen", "0.0.0.0:7700"]
