# From the project's root: docker build -f examples/deploy/Dockerfile -t turnhall .
# To run hand-ins, it needs the options of `docker run` that docs/guides/deployment.md gives.

FROM python:3.13-slim
COPY pyproject.toml README.md /source/
COPY src /source/src
# Add here the compilers and Python packages that hand-ins may use.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends bubblewrap libseccomp2 \
    && rm -r /var/lib/apt/lists \
    && pip install --no-cache-dir '/source[cluster]' \
    && useradd --system --uid 4040 turnhall \
    && install -d -m 0700 -o turnhall /data

USER turnhall
ENV TURNHALL_HOST=0.0.0.0 TURNHALL_DATA=/data
VOLUME /data
EXPOSE 4040 1773 12000 5000 5001
# Docker hands the host's proxy settings to a container, and loopback must not go through them.
HEALTHCHECK CMD ["env", "no_proxy=*", "python", "-c", "import urllib.request as web; web.urlopen('http://127.0.0.1:4040/healthz')"]
ENTRYPOINT ["turnhall"]
CMD ["serve"]
