// seajam's loads in ns-3's UAN module. It reads a line of "x y depth channel" for each node, and
// prints the seconds taken, the frames sent and the frames decoded.
//
//   ns3_uan shared|isolated SLOTS FRAME_BYTES
//       The crowd: each node broadcasts on its own one of eight frequencies, in half of the slots.
//       With `isolated` each frequency is a medium of its own: the best case for ns-3, in which no
//       node can change channel.
//   ns3_uan trace FILE LEVEL_DB
//       The frames of a run on one channel, each a line of "seconds node bytes". It does no
//       routing.
#include <ns3/core-module.h>
#include <ns3/mobility-module.h>
#include <ns3/network-module.h>
#include <ns3/uan-module.h>

#include <chrono>
#include <fstream>
#include <iostream>

using namespace ns3;

namespace {

constexpr unsigned channels = 8, mac_header_bytes = 3;
constexpr double slot_s = 10;
// At 1,000 bit/s in 2 kHz, about half of seajam's frames survive this SINR.
constexpr double threshold_db = 4;

double level_db = 170;
uint64_t sent, decoded;

struct Frame {
    double start_s;
    unsigned node, bytes;
};

std::vector<Ptr<NetDevice>> devices;
std::vector<Frame> trace;

bool on_frame(Ptr<NetDevice>, Ptr<const Packet>, uint16_t, const Address &) {
    decoded++;
    return true;
}

void play_slot(Ptr<NetDevice> device, Ptr<UniformRandomVariable> coin, unsigned bytes, long left) {
    if (coin->GetValue() < 0.5) {
        device->Send(Create<Packet>(bytes), device->GetBroadcast(), 0);
        sent++;
    }
    if (left > 1)
        Simulator::Schedule(Seconds(slot_s), &play_slot, device, coin, bytes, left - 1);
}

void play_frame(size_t index) {
    const Frame &frame = trace[index];
    Ptr<NetDevice> device = devices[frame.node];
    sent += device->Send(Create<Packet>(frame.bytes - mac_header_bytes), device->GetBroadcast(), 0);
    if (index + 1 < trace.size())
        Simulator::Schedule(Seconds(trace[index + 1].start_s - frame.start_s), &play_frame,
                            index + 1);
}

Ptr<UanChannel> make_medium() {
    auto medium = CreateObject<UanChannel>();
    medium->SetPropagationModel(CreateObject<UanPropModelThorp>());
    medium->SetNoiseModel(CreateObjectWithAttributes<UanNoiseModelDefault>(
        "Wind", DoubleValue(5), "Shipping", DoubleValue(0.5)));
    return medium;
}

Ptr<NetDevice> make_node(Vector at, unsigned channel, Ptr<UanChannel> medium, bool shared) {
    UanModesList modes;
    modes.AppendMode(UanTxModeFactory::CreateMode(UanTxMode::PSK, 1000, 500, 7000 + 2000 * channel,
                                                  2000, 4, "channel" + std::to_string(channel)));
    Ptr<UanPhyCalcSinr> sinr = CreateObject<UanPhyCalcSinrDefault>();
    if (shared)
        sinr = CreateObject<UanPhyCalcSinrDual>();
    auto errors =
        CreateObjectWithAttributes<UanPhyPerGenDefault>("Threshold", DoubleValue(threshold_db));
    UanHelper uan;
    uan.SetMac("ns3::UanMacAloha");
    uan.SetPhy("ns3::UanPhyGen", "SupportedModes", UanModesListValue(modes), "SinrModel",
               PointerValue(sinr), "PerModel", PointerValue(errors), "TxPower",
               DoubleValue(level_db), "RxThreshold", DoubleValue(-1000));

    auto node = CreateObject<Node>();
    auto position = CreateObject<ConstantPositionMobilityModel>();
    position->SetPosition(at);
    node->AggregateObject(position);
    Ptr<NetDevice> device = uan.Install(node, medium);
    device->SetReceiveCallback(MakeCallback(&on_frame));
    return device;
}

} // namespace

int main(int argc, char **argv) {
    if (argc != 4)
        return 2;
    bool shared = std::string(argv[1]) == "shared";
    std::vector<Ptr<UanChannel>> media(channels, make_medium());
    for (unsigned k = 1; k < channels && !shared; k++)
        media[k] = make_medium();

    bool replays = std::string(argv[1]) == "trace";
    if (replays)
        level_db = std::stod(argv[3]);
    Vector at;
    for (unsigned channel; std::cin >> at.x >> at.y >> at.z >> channel;)
        devices.push_back(make_node(at, channel, media[channel], shared));

    if (replays) {
        std::ifstream file(argv[2]);
        for (Frame frame; file >> frame.start_s >> frame.node >> frame.bytes;)
            trace.push_back(frame);
        Simulator::ScheduleNow(&play_frame, 0);
    } else {
        auto coin = CreateObject<UniformRandomVariable>();
        for (const Ptr<NetDevice> &device : devices)
            Simulator::ScheduleNow(&play_slot, device, coin, std::stoi(argv[3]) - mac_header_bytes,
                                   std::stol(argv[2]));
    }

    auto start = std::chrono::steady_clock::now();
    Simulator::Run();
    std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
    std::cout << taken.count() << ' ' << sent << ' ' << decoded << '\n';
    Simulator::Destroy();
}
