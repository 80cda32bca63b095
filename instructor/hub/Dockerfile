# The students' image for Kubernetes. Build it with the folder that `publish` wrote as its context.
FROM python:3.12-slim
RUN apt-get update && apt-get install -y --no-install-recommends git tini \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --create-home --uid 1000 jovyan

# Must match the version of JupyterHub in the Helm chart.
ARG JUPYTERHUB_VERSION
COPY . /tmp/course
RUN pip install --no-cache-dir "/tmp/course[hub]" "jupyterhub==${JUPYTERHUB_VERSION:?}" \
    && rm -rf /tmp/course

USER 1000
WORKDIR /home/jovyan
ENTRYPOINT ["tini", "--"]
