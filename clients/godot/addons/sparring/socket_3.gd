# Everything that is particular to Godot 3: one websocket, JSON and the clock.
extends Reference

const WideIds = preload("wide_ids.gd")
const BUFFER_KIB = 4096  # the default of 64 is too small for a large match's replies
const MAX_PACKETS = 8192

var _client = WebSocketClient.new()
var _events = []
var _reason = "the connection was lost"


static func now_s():
	return OS.get_ticks_msec() / 1000.0


static func encode(message):
	return JSON.print(message)


static func decode(text):
	return JSON.parse(WideIds.quoted(text)).result


func open(url):
	_client.set_buffers(BUFFER_KIB, MAX_PACKETS, BUFFER_KIB, MAX_PACKETS)
	_client.connect("connection_established", self, "_on_opened")
	_client.connect("data_received", self, "_on_data")
	_client.connect("server_close_request", self, "_on_close_request")
	_client.connect("connection_closed", self, "_on_closed")
	_client.connect("connection_error", self, "_on_failed")
	if _client.connect_to_url(url) != OK:
		_on_failed()


# Godot 3.2 can neither measure what it has queued nor limit it.
func has_room():
	var peer = _client.get_peer(1)
	if not peer.has_method("get_current_outbound_buffered_amount") or not peer.is_connected_to_host():
		return true
	return peer.call("get_current_outbound_buffered_amount") < BUFFER_KIB * 1024 / 2


func send(message):
	var connected = _client.get_connection_status() == WebSocketClient.CONNECTION_CONNECTED
	if connected and _client.get_peer(1).put_packet(encode(message).to_utf8()) != OK:
		_events.append(["closed", "a message could not be sent"])


# What happened since the last call: ["opened", null], ["message", Dictionary] or ["closed", reason].
func poll():
	_client.poll()
	var events = _events
	_events = []
	return events


func close():
	_client.disconnect_from_host()


func _on_opened(_protocol):
	_client.get_peer(1).set_write_mode(WebSocketPeer.WRITE_MODE_TEXT)
	_client.get_peer(1).set_no_delay(true)
	_events.append(["opened", null])


func _on_data():
	_events.append(["message", decode(_client.get_peer(1).get_packet().get_string_from_utf8())])


func _on_close_request(code, _text):
	_reason = "closed with code %d" % code


func _on_closed(_was_clean):
	_events.append(["closed", _reason])


func _on_failed():
	_events.append(["closed", "could not connect"])
