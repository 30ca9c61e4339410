# Everything that is particular to Godot 4: one websocket, JSON and the clock.
extends RefCounted

const WideIds = preload("wide_ids.gd")
const BUFFER_BYTES = 4 << 20  # the default of 64 KiB is too small for a large match's replies
const MAX_PACKETS = 8192
const HELLO_REFUSED = 1008

var _peer = WebSocketPeer.new()
var _events = []
var _opened = false
var _heard = false


static func now_s():
	return Time.get_ticks_msec() / 1000.0


static func encode(message):
	return JSON.stringify(message, "", false, true)


static func decode(text):
	return JSON.parse_string(WideIds.quoted(text))


func open(url):
	_peer.inbound_buffer_size = BUFFER_BYTES
	_peer.outbound_buffer_size = BUFFER_BYTES
	_peer.max_queued_packets = MAX_PACKETS
	if _peer.connect_to_url(url) != OK:
		_events.append(["closed", "could not connect"])


func has_room():
	if _peer.get_ready_state() != WebSocketPeer.STATE_OPEN:
		return true
	return _peer.get_current_outbound_buffered_amount() < BUFFER_BYTES / 2


func send(message):
	if _peer.get_ready_state() == WebSocketPeer.STATE_OPEN and _peer.send_text(encode(message)) != OK:
		_events.append(["closed", "a message could not be sent"])


# What happened since the last call: ["opened", null], ["message", Dictionary] or ["closed", reason].
func poll():
	_peer.poll()
	var state = _peer.get_ready_state()
	if state == WebSocketPeer.STATE_OPEN and not _opened:
		_opened = true
		_events.append(["opened", null])
	while _peer.get_available_packet_count() > 0:
		_heard = true
		_events.append(["message", decode(_peer.get_packet().get_string_from_utf8())])
	if state == WebSocketPeer.STATE_CLOSED:
		_on_closed(_peer.get_close_code())
	var events = _events
	_events = []
	return events


func close():
	_peer.close()


func _on_closed(code):
	# A message that arrives together with the close may be dropped, but the server repeats its code as the reason.
	if code == HELLO_REFUSED and not _heard:
		var error = {"type": "error", "code": _peer.get_close_reason(), "message": "the server refused the hello"}
		_events.append(["message", error])
	_events.append(["closed", ("closed with code %d" % code) if _opened else "could not connect"])
