apiVersion: v2
name: sparring-agones
description: An example of an Agones fleet whose game servers each have Sparring as a sidecar
version: 0.1.0
kubeVersion: ">=1.29.0-0"
