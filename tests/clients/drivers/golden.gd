# Plays the golden cases in cases.json, and prints each event's outcome as lines of JSON.
extends SceneTree

const Client = preload("res://addons/sparring/client.gd")
const Columns = preload("res://addons/sparring/columns.gd")
const Session = preload("res://addons/sparring/session.gd")
const WideIds = preload("res://addons/sparring/wide_ids.gd")

var engine = load("res://engine_%d.gd" % Engine.get_version_info()["major"])
var socket = load("res://addons/sparring/socket_%d.gd" % Engine.get_version_info()["major"])


func _initialize():
	for golden in socket.decode(WideIds.quoted(engine.read("res://cases.json"), ["sees", "hears", "hurt_by"])):
		play_case(golden)
	quit()


func play_case(golden):
	var session = Session.new()
	session.set_options(golden["options"])
	for event in golden["events"]:
		play(session, event)
		while session.outbox:
			say("sends", session.outbox.pop_front())
		while session.faults:
			say("faults", session.faults.pop_front())
		for map in session.maps:
			say("maps", map)
		say("unrecorded_ticks", session.recording.unrecorded_ticks)
		say("status", session.status)


func play(session, event):
	match event["do"]:
		"open":
			session.opened()
		"close":
			say("retry_within_s", session.closed())
		"finish":
			session.recording.finish()
		"receive":
			session.receive(event["message"])
		"spawn", "configure", "roam":
			var id = int(event["bot"]["id"])
			event["bot"].erase("id")
			(session if event["do"] == "spawn" else session.bots).call(event["do"], id, event["bot"])
		"navigate":
			var options = event["bot"].duplicate()
			var goal = options["goal"]
			options.erase("id")
			options.erase("goal")
			session.bots.navigate(int(event["bot"]["id"]), Vector3(goal[0], goal[1], goal[2]) if goal is Array else goal, options)
		"block", "link", "place_item":
			change_map(session, event["change"])
		"free":
			session.free_change(int(event["id"]))
		"despawn":
			session.bots.despawn(int(event["id"]))
		"step":
			for row in event["states"] + event.get("actors", []):
				make_ids_integers(row)
			for state in event["states"]:
				state["eye"] = Vector3(state["eye"][0], state["eye"][1], state["eye"][2])
				if state.has("sees"):
					state["sees"] = engine.packed_ids(state["sees"])
				say_route(int(state["id"]), session.bots.route(int(state["id"])))
			for actor in event.get("actors", []):
				actor["position"] = Vector3(actor["position"][0], actor["position"][1], actor["position"][2])
			for action in session.step(int(event["tick"]), event["states"], event.get("time"), event.get("actors")):
				say("actions", Columns.merged(action, {"holds": holds(action)}))


func holds(action):
	var held = []
	for button in ["fire", "aim_down_sights", "crouch", "jump", "sprint", "reload", "dash", "melee", "served", "yaw"]:
		if Client.holds(action, button):
			held.append(button)
	return held


# As a game has them.
func make_ids_integers(row):
	for key in row:
		if key in ["id", "target_id", "hurt_by"]:
			row[key] = int(row[key])
		elif key in ["sees", "hears"]:
			for i in range(row[key].size()):
				row[key][i] = int(row[key][i])


func change_map(session, change):
	var id = int(change["id"])
	var options = {}
	for key in ["map", "both_ways", "weapon", "worth"]:
		if change.has(key):
			options[key] = change[key]
	if change.has("position"):
		session.place_item(id, change["kind"], vector(change["position"]), options)
	elif change.has("kind"):
		session.link(id, change["kind"], vector(change["start"]), vector(change["end"]), options)
	elif change.has("box"):
		session.block(id, [vector(change["box"][0]), vector(change["box"][1])], options)
	else:
		session.block(id, change["region"], options)


func vector(point):
	return Vector3(point[0], point[1], point[2])


func say_route(id, route):
	if route != null:
		var points = []
		for point in route["points"]:
			points.append(Columns.plain(point))
		var actions = []
		for action in route["actions"]:
			actions.append(Columns.merged(action, {"start": Columns.plain(action["start"]), "end": Columns.plain(action["end"])}))
		say("routes", Columns.merged(route, {"id": id, "points": points, "watch": Columns.plain(route["watch"]), "actions": actions}))


func say(key, value):
	print(socket.encode({key: value}))
