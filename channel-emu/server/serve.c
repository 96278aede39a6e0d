#include "channel-emu/server/serve.h"

#include "channel-emu/server/hub.h"

bool serve(const Scenario *scenario, const Service *service, json_t **summary, Error *error) {
    *summary = NULL;
    ChannelKey key;
    if (!channel_key_read(service->key, &key, error))
        return false;
    Gate *gate = gate_open(service->endpoint ?: "tcp://127.0.0.1:*", scenario, &key, error);
    json_decref(key.actors);
    if (!gate)
        return false;
    RunOptions options = service->run;
    if (!options.speed && any_program_leads(scenario->programs))
        options.speed = 1; // it lives by the wall clock
    Run *run = run_start(scenario, &options, error);
    if (run) {
        printf(LISTENING_PREFIX "%s\n", gate_endpoint(gate));
        fflush(stdout);
    }
    bool played = run && hub_drive(run, gate, service->exit_notices, error);
    gate_close(gate); // first, so that no caller holds a descriptor that the results need
    return run && run_finish(run, played, summary, error);
}
