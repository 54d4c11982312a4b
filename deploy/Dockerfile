# From the repository's root: docker build -f deploy/Dockerfile -t memoryhub .
FROM python:3.11-slim-trixie AS build
WORKDIR /source
RUN python -m venv /opt/memoryhub
ENV PATH=/opt/memoryhub/bin:$PATH PIP_NO_CACHE_DIR=1
COPY requirements.txt .
# PyTorch first, from its own index, so that pip takes the build without CUDA.
RUN pip install --index-url https://download.pytorch.org/whl/cpu "$(grep ^torch== requirements.txt)" \
    && pip install -r requirements.txt
COPY . .
RUN pip install --no-deps .

FROM python:3.11-slim-trixie
COPY --from=build /opt/memoryhub /opt/memoryhub
COPY deploy/claw-describe.json /.claw-describe.json
ENV PATH=/opt/memoryhub/bin:$PATH PYTHONUNBUFFERED=1 MEMORYHUB_DATA_DIR=/data MEMORYHUB_CACHE_DIR=/cache
RUN useradd --create-home --uid 1000 memoryhub && install -d -o memoryhub -m 700 /data /cache
USER 1000
WORKDIR /data
VOLUME ["/data", "/cache"]
EXPOSE 8000
# The first start fetches the models into /cache. After an upgrade, those for recall come in the
# background.
HEALTHCHECK --start-period=15m CMD ["python", "-c", "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/health')"]
ENTRYPOINT ["memoryhub"]
CMD ["serve", "--host", "0.0.0.0"]
