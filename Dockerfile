ARG BASE=python:3.12-slim

FROM ${BASE} AS build
COPY . /src
RUN python3 -m venv /opt/sparring && /opt/sparring/bin/pip install --no-cache-dir /src

FROM ${BASE}
COPY --from=build /opt/sparring /opt/sparring
ENV PATH=/opt/sparring/bin:$PATH SPARRING_HOST=0.0.0.0 SPARRING_PORT=8765
USER 10001:10001
EXPOSE 8765
HEALTHCHECK --interval=10s --timeout=3s --start-period=10s \
    CMD ["python3", "-c", "import http.client, os; c = http.client.HTTPConnection('127.0.0.1', int(os.environ['SPARRING_PORT'])); c.request('GET', '/readyz'); raise SystemExit(c.getresponse().status != 200)"]
ENTRYPOINT ["sparring"]
CMD ["serve"]
