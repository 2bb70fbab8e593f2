# From the top of the checkout:
#   docker build -f docker/Dockerfile -t fairline .
#   docker run --rm -it -v fairline:/data fairline demo
FROM python:3.11-slim

COPY . /src
RUN pip install --no-cache-dir --extra-index-url https://download.pytorch.org/whl/cpu \
        --constraint /src/requirements.lock /src \
    && useradd --create-home fairline \
    && install -d -o fairline /data

USER fairline
ENV FAIRLINE_HOME=/data
VOLUME /data
ENTRYPOINT ["fairline"]
CMD ["--help"]
