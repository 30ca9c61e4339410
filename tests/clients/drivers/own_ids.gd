# A node and a RefCounted fight each other under their instance ids. Usage: own_ids.gd --url=URL
extends SceneTree

var client = preload("res://addons/sparring/client.gd").new()
var engine = load("res://engine_%d.gd" % Engine.get_version_info()["major"])


func _initialize():
	var resource = Resource.new()
	var ids = [client.get_instance_id(), resource.get_instance_id()]
	engine.listen(client, "faulted", self, "say_fault")
	client.open(OS.get_cmdline_args()[-1].trim_prefix("--url="), {"tick_rate": 30})
	var states = []
	var actors = []
	for row in range(2):
		var place = Vector3(0, 0, -10 * row)
		states.append({"id": ids[row], "yaw": PI * row, "pitch": 0.0, "eye": place, "sees": [ids[1 - row]]})
		actors.append({"id": ids[row], "position": place})
		client.spawn(ids[row], {"seed": row})

	var targets = [-1]
	var tick = 0
	while -1 in targets and tick < 2000:
		client._process(0)
		OS.delay_msec(5)
		targets = []
		for action in client.step(tick, states, null, actors):
			targets.append(action.target_id)
		tick += 1
	print("%d fights %d" % [ids[0], targets[0]])
	print("%d fights %d" % [ids[1], targets[1]])
	client.close()
	client.free()
	quit()


func say_fault(code, message, _id):
	print("%s: %s" % [code, message])
