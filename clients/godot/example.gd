# Bots that track a target circling them.
# Usage: godot3-server --path clients/godot -s example.gd [--url=URL] [--seconds=10] [--bots=3]
extends SceneTree


func _initialize():
	get_root().add_child(Game.new())


class Game:
	extends Node

	const TICK_RATE = 60  # Godot's default physics rate

	var args = {"--url": "ws://127.0.0.1:8765/v1/play", "--seconds": "10", "--bots": "3"}
	var client = preload("res://addons/sparring/client.gd").new()
	var bots = []
	var tick = 0

	func _ready():
		for arg in OS.get_cmdline_args():
			var pair = arg.split("=", true, 1)
			args[pair[0]] = pair[pair.size() - 1]
		add_child(client)
		if Engine.get_version_info()["major"] == 3:
			client.callv("connect", ["faulted", self, "_on_faulted"])
		else:
			client.faulted.connect(get("_on_faulted"))
		client.open(args["--url"], {"tick_rate": TICK_RATE, "token": OS.get_environment("SPARRING_TOKEN")})
		for id in range(int(args["--bots"])):
			bots.append({"id": id, "yaw": 0.0, "pitch": 0.0, "eye": Vector3(0, 1.6, 0), "target_id": 0, "visible": true})
			client.spawn(id, {"identity": "high", "seed": id})

	func _physics_process(_delta):
		var bearing = 1 + 0.3 * tick / TICK_RATE
		for bot in bots:
			bot["target"] = Vector3(0, 1.6, -12).rotated(Vector3.UP, bearing)

		var actions = client.step(tick, bots)
		var served = 0
		var error = 0.0
		for i in range(bots.size()):
			# A game would run its own behaviour tree for a bot that is not served.
			served += int(actions[i]["served"])
			bots[i]["yaw"] = actions[i]["yaw"]
			bots[i]["pitch"] = actions[i]["pitch"]
			error += Vector2(wrapf(bearing - bots[i]["yaw"], -PI, PI), bots[i]["pitch"]).length() * 180 / PI

		if tick % 30 == 0:
			print("%d of %d bots served, %.1f degrees off" % [served, bots.size(), error / bots.size()])
		tick += 1
		if client.get_status() == "refused":
			get_tree().quit(1)
		elif tick >= int(args["--seconds"]) * TICK_RATE:
			get_tree().quit()

	func _on_faulted(code, message, _id):
		print("%s: %s" % [code, message])
