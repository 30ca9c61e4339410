# A person plays among bots once a file exists, and the game closes. Usage: record.gd --given=URL,FILE,TICKS,BOTS,WAIT_S
extends SceneTree

var client = preload("res://addons/sparring/client.gd").new()
var engine = load("res://engine_%d.gd" % Engine.get_version_info()["major"])


func _initialize():
	var args = OS.get_cmdline_args()[-1].trim_prefix("--given=").split(",")
	engine.listen(client, "faulted", self, "say_fault")
	client.open(args[0], {"tick_rate": 30})
	var states = []
	for id in range(1 + int(args[3])):
		states.append({"id": id, "yaw": 0.0, "pitch": 0.0, "eye": Vector3()})
		client.spawn(id, {"player": "ada"} if id == 0 else {})

	while client.get_status() != "ready":
		wait_a_frame()
	print("ready")
	while not engine.exists(args[1]):
		wait_a_frame()
	for tick in range(int(args[2])):
		client.step(tick, states)
	print("played")
	client.close(float(args[4]))
	print("closed with %d" % client.get_unrecorded_ticks())
	client.free()
	quit()


func wait_a_frame():
	client._process(0)
	OS.delay_msec(5)


func say_fault(code, message, _id):
	print("%s: %s" % [code, message])
