# From the top of the checkout:
#   docker build -f docker/Dockerfile -t fairline .
#   docker run --rm -it fairline demo
FROM python:3.11-slim-bookworm AS build

ENV PIP_NO_CACHE_DIR=1 PIP_DISABLE_PIP_VERSION_CHECK=1 PATH=/opt/fairline/bin:$PATH
WORKDIR /src
COPY requirements.lock .
# PyPI's own torch brings gigabytes of CUDA. Nothing else is taken from this index.
ARG TORCH_INDEX=https://download.pytorch.org/whl/cpu
RUN python -m venv /opt/fairline \
    && pip install --no-deps --index-url "$TORCH_INDEX" --constraint requirements.lock torch
COPY . .
RUN pip install --constraint requirements.lock ".[postgres]" \
    && rm -rf /opt/fairline/lib/python3.11/site-packages/torch/include /opt/fairline/lib/python3.11/site-packages/torch/test

FROM python:3.11-slim-bookworm

RUN useradd --uid 10001 --home-dir /data --no-create-home fairline \
    && install -d -m 700 -o fairline -g fairline /data
COPY --from=build /opt/fairline /opt/fairline
ENV PATH=/opt/fairline/bin:$PATH FAIRLINE_HOME=/data XDG_CACHE_HOME=/data/cache PYTHONUNBUFFERED=1
USER 10001
WORKDIR /data
VOLUME /data
# It passes while the bot answers, even if paused or halted.
HEALTHCHECK --interval=60s --timeout=20s --start-period=5m CMD ["fairline", "status", "--check"]
ENTRYPOINT ["fairline"]
CMD ["run"]
