apiVersion: v2
name: sparring
description: A pool of Sparring servers, any of which can take over a match
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.29.0-0"
