FROM python:3.13-slim AS build
RUN apt-get update && apt-get install -y --no-install-recommends gcc libc6-dev
COPY . /source
RUN python -m venv /opt/arena && /opt/arena/bin/pip install -c /source/requirements.lock "/source[server]"

FROM python:3.13-slim
RUN apt-get update && apt-get install -y --no-install-recommends \
    bubblewrap nodejs g++ default-jdk-headless passwd \
    && rm -rf /var/lib/apt/lists/* && useradd --create-home arena
COPY --from=build /opt/arena /opt/arena
ENV PATH=/opt/arena/bin:$PATH
USER arena
WORKDIR /home/arena
CMD ["arena", "--help"]
