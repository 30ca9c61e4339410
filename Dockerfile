# Any Debian with Python 3.11 or later and its venv module.
ARG BASE=python:3.12-slim

FROM ${BASE} AS build
# The core needs a compiler and Python's headers, which Python's own images have. This stage is left behind.
RUN needs="$(command -v g++ >/dev/null || echo g++)" \
    && { python3-config --includes >/dev/null 2>&1 || needs="$needs python3-dev"; } \
    && if [ -n "$needs" ]; then apt-get update && apt-get install --yes --no-install-recommends $needs; fi
COPY . /src
# Bytecode is compiled after trimming, and kept: the server's user cannot write it, and would compile at every start.
RUN python3 -m venv /opt/sparring \
    && /opt/sparring/bin/pip install --no-cache-dir --no-compile /src \
    && /opt/sparring/bin/pip uninstall --yes pip setuptools \
    && cd /opt/sparring/lib/python3*/site-packages \
    && find numpy scipy -type d -name tests -prune -exec rm -r {} + \
    && rm -rf onnxruntime/quantization onnxruntime/tools onnxruntime/transformers onnxruntime/capi/libonnxruntime.so* \
    && /opt/sparring/bin/python -m compileall -q -j 0 --invalidation-mode unchecked-hash . \
    && install /src/deploy/healthcheck.py /opt/sparring/bin/healthcheck

FROM ${BASE}
# Python's own images come without the standard library's bytecode.
RUN python3 -m compileall -q -x '/(site-packages|tests?)/' "$(python3 -c 'import os; print(os.path.dirname(os.__file__))')" \
    && install -d -o 10001 -g 10001 /var/lib/sparring
COPY --from=build /opt/sparring /opt/sparring
ENV PATH=/opt/sparring/bin:$PATH HOME=/var/lib/sparring SPARRING_HOST=0.0.0.0 SPARRING_PORT=8765 SPARRING_LOG_FORMAT=json
# Prepared maps and recordings go here, and /tmp is for --workers above 1. The rest can be read-only.
WORKDIR /var/lib/sparring
USER 10001:10001
EXPOSE 8765
HEALTHCHECK --interval=10s --timeout=5s --start-period=60s CMD ["healthcheck"]
ENTRYPOINT ["sparring"]
CMD ["serve"]
