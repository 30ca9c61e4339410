# A person plays among bots once a file exists, and the game closes. Usage: record.gd --given=URL,FILE,TICKS,BOTS,WAIT_S
# A last argument names a button for the person to hold on odd ticks. Play then lasts until bot 1 has tapped it.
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
	var changes_due = 2 if args.size() > 5 else 0
	var tick = 0
	while tick < int(args[2]) or changes_due > 0:
		states[0]["buttons"] = engine.button_names([args[5]]) if args.size() > 5 and tick % 2 == 1 else null
		var actions = client.step(tick, states)
		tick += 1
		if changes_due > 0:
			if actions[1].served and client.holds(actions[1], args[5]) == (changes_due == 2):
				changes_due -= 1
			wait_a_frame()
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
