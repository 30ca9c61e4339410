# Plays the golden case in $GOLDEN_CASE, and prints each event's outcome as lines of JSON.
extends SceneTree

const Session = preload("res://addons/sparring/session.gd")
const Socket = preload("res://addons/sparring/socket_3.gd")


func _initialize():
	var golden = Socket.decode(OS.get_environment("GOLDEN_CASE"))
	var session = Session.new()
	session.set_options(golden["options"])
	for event in golden["events"]:
		play(session, event)
		while session.outbox:
			say("sends", session.outbox.pop_front())
		while session.faults:
			say("faults", session.faults.pop_front())
		say("status", session.status)
	quit()


func play(session, event):
	match event["do"]:
		"open":
			session.opened()
		"close":
			session.closed()
		"receive":
			session.receive(event["message"])
		"spawn", "configure":
			var id = int(event["bot"]["id"])
			event["bot"].erase("id")
			session.call(event["do"], id, event["bot"])
		"despawn":
			session.despawn(int(event["id"]))
		"step":
			for state in event["states"]:
				state["eye"] = Vector3(state["eye"][0], state["eye"][1], state["eye"][2])
			for action in session.step(int(event["tick"]), event["states"], event.get("time")):
				say("actions", action)


func say(key, value):
	print(Socket.encode({key: value}))
