# Both images are required.
gameImage: ""
sparringImage: ""
gamePort: 7777
replicas: 2
maxBots: 64
