# Changes a map through the node, and prints each signal until there are five faults. Usage: changes.gd --url=URL
extends SceneTree

var client = preload("res://addons/sparring/client.gd").new()
var engine = load("res://engine_%d.gd" % Engine.get_version_info()["major"])
var faults = 0


func _initialize():
	engine.listen(client, "faulted", self, "say_fault")
	engine.listen(client, "change_refused", self, "say_refusal")
	client.open(OS.get_cmdline_args()[-1].trim_prefix("--url="), {"tick_rate": 30})
	client.block(1, engine.packed_points([Vector3(-1, 2, -10), Vector3(-5, 5, -11)]))
	client.block(2, "Nowhere")
	client.link(3, "ladder", Vector3(), Vector3(0, 900, 0), {"both_ways": true})
	client.block(4, "Nowhere")
	client.free_change(4)
	client.block(5, "Hall", {"map": "nowhere"})
	client.place_item(6, "health", Vector3(-3, 3, -2), {"weapon": 1})
	client.spawn(7)
	client.roam(7, {"map": "nowhere"})
	while faults < 5:
		client._process(0)
		OS.delay_msec(5)
	client.close()
	client.free()
	quit()


func say_fault(code, _message, id):
	print("signal faulted %s %s" % [code, "Null" if id == null else id])
	faults += 1


func say_refusal(code, _message, change_id):
	print("signal change_refused %s %d" % [code, change_id])
