#include "trace_file.hpp"

#include "senses.hpp"

namespace openarena {

TraceFile::TraceFile(const Engine& engine, const std::string& name) : engine_(engine) {
    if (name.empty()) {
        return;
    }
    if (name.find('/') != std::string::npos || name.rfind(".csv") == std::string::npos ||
        name.rfind(".csv") + 4 != name.size()) {
        engine.print("sparring_trace: it must be a file's name that ends in .csv, with no folder");
        return;
    }
    const std::string path = engine.variable("fs_homepath") + "/" + name;
    file_.open(path);
    if (!file_) {
        engine.print("sparring_trace: cannot write " + path);
    }
    file_ << "time_ms,client,served,target,x,y,z,yaw,pitch,on_ground,health,armour,weapon,forward,right,up,fire\n";
}

void TraceFile::add(int time_ms, int client, const Command& command, const sparring_action* action) {
    const Player& player = engine_.player(client);
    if (!file_.is_open() || !is_alive(player)) {
        return;
    }
    file_ << time_ms << ',' << client << ',' << (action != nullptr) << ','
          << (action != nullptr ? action->target_id : sparring_id{SPARRING_NOBODY});
    for (const float value :
         {player.origin[0], player.origin[1], player.origin[2], player.view[kYaw], player.view[kPitch]}) {
        file_ << ',' << value;
    }
    file_ << ',' << (player.standing_on != kNoEntity) << ',' << player.health << ',' << player.armour << ','
          << player.weapon << ',' << +command.forward << ',' << +command.right << ',' << +command.up << ','
          << (command.buttons & kAttackButton) << '\n';
}

}  // namespace openarena
