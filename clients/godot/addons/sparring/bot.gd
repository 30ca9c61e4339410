# What the client remembers of one bot: enough to bring it back, and the newest word from the server.

const Columns = preload("columns.gd")

var spawn = {}
var changes = {}  # apart from the spawn, so that one which the server refuses cannot keep the bot away
var order = {}
var first_serial = 0  # earlier frames of the history are of its last life
var born_after = -1  # replies up to this tick were for its last life
var ordered_after = -1  # routes up to this tick were for its last order
var reply = null
var row = 0
var route = null


func change(controls):
	for key in controls:
		if controls[key] is Dictionary:
			changes[key] = Columns.merged(changes.get(key, {}), controls[key])
		else:
			changes[key] = controls[key]


# What it does at tick + 1, or null if it has no plan that far.
func action(tick):
	if reply == null:
		return null
	var late = tick - int(reply["tick"])
	return Columns.planned(reply, row, late) if late >= 0 and late <= reply["plan_yaw"][row].size() else null


func take_route(entry):
	route = {"points": [], "watch": null, "arrived": entry["arrived"]}
	for point in entry["points"]:
		route["points"].append(Vector3(point[0], point[1], point[2]))
	if entry["watch"] != null:
		route["watch"] = Vector3(entry["watch"][0], entry["watch"][1], entry["watch"][2])
