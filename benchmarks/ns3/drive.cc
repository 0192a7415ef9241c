// One phone downloads over ns-3's LTE stack while the path loss to each cell changes.
//
// Standard input, as numbers apart by white space:
//   the random run, the number of cells, the number of steps, the milliseconds in a step
//   an incident: its first second, its end, the rate of the source in Mbps while it lasts, a cell,
//                and the number of users that crowd that cell
//   for each cell: power, A3 offset, hysteresis, time to trigger, and a 0 or 1 for every cell,
//                  which says whether that cell is in its neighbour list
//   for each step and cell: the loss in dB, antenna gain included, and the cell's load from 0 to 1
// Standard output: one JSON object for each second. Cells are numbered from 0, in the order given.

#include <ns3/core-module.h>
#include <ns3/internet-stack-helper.h>
#include <ns3/ipv4.h>
#include <ns3/lte-amc.h>
#include <ns3/lte-enb-net-device.h>
#include <ns3/lte-enb-phy.h>
#include <ns3/lte-enb-rrc.h>
#include <ns3/lte-helper.h>
#include <ns3/lte-spectrum-value-helper.h>
#include <ns3/lte-ue-net-device.h>
#include <ns3/lte-ue-phy.h>
#include <ns3/lte-ue-rrc.h>
#include <ns3/mobility-helper.h>
#include <ns3/point-to-point-epc-helper.h>
#include <ns3/propagation-loss-model.h>
#include <ns3/spectrum-channel.h>
#include <ns3/udp-client-server-helper.h>

#include <cmath>
#include <iostream>
#include <map>
#include <vector>

using namespace ns3;

constexpr int EARFCN = 1300;
constexpr int RESOURCE_BLOCKS = 25;
constexpr int SCHEDULED_BLOCKS = 24; // The scheduler gives out whole groups of two.
constexpr double BLOCK_HZ = 180e3;
constexpr double NOISE_FIGURE_DB = 7;
constexpr uint16_t PORT = 5000;
constexpr int PACKET_BYTES = 20000;
constexpr double CROWD_LOSS_DB = 100;
constexpr double CROWD_MBPS = 10;
constexpr double SOURCE_MBPS = 20; // More than a cell can carry.
constexpr double UNHEARD_DB = 300; // The channel drops a signal with this loss.

// Where ns-3 puts the PDSCH in a subframe: after three of the fourteen symbols.
constexpr int PDSCH_START_NS = 214286;
constexpr int PDSCH_LENGTH_NS = 785713;

struct Cell
{
    double powerDbm, offsetDb, hysteresisDb;
    int timeToTriggerMs;
    std::vector<int> isNeighbor;
    Ptr<LteEnbNetDevice> device;
};

struct Link
{
    double lossDb, load;
};

struct Incident
{
    int startS, endS;
    double sourceMbps;
    int cell, users;
};

struct Mean
{
    double sum = 0;
    int count = 0;

    void Add(double value)
    {
        sum += value;
        count++;
    }
};

std::ostream&
operator<<(std::ostream& out, const Mean& mean)
{
    return mean.count ? out << mean.sum / mean.count : out << "null";
}

// What the phone records in one second.
struct Sample
{
    std::map<int, Mean> rsrp, rsrq, sinr; // By cell.
    Mean mcs, prbs, errors;
    long bytes = 0;
    std::vector<std::string> events;
};

std::vector<Cell> cells;
std::vector<std::vector<Link>> steps;
int stepMs;
Incident incident;
Ptr<LteUeNetDevice> phone;
Ptr<MatrixPropagationLossModel> downlinkLoss, uplinkLoss;
Ptr<SpectrumValue> noise;
Sample sample;

// ns-3 numbers its cells from 1, and has 0 for none.
int
CellIndex(uint16_t cellId)
{
    return cellId - 1;
}

Ptr<MobilityModel>
Place(Ptr<NetDevice> device)
{
    return device->GetNode()->GetObject<MobilityModel>();
}

void
ReadInput()
{
    int run, cellCount, stepCount;
    std::cin >> run >> cellCount >> stepCount >> stepMs;
    std::cin >> incident.startS >> incident.endS >> incident.sourceMbps;
    std::cin >> incident.cell >> incident.users;
    RngSeedManager::SetRun(run);
    cells.resize(cellCount);
    for (Cell& cell : cells)
    {
        std::cin >> cell.powerDbm >> cell.offsetDb >> cell.hysteresisDb >> cell.timeToTriggerMs;
        cell.isNeighbor.resize(cellCount);
        for (int& listed : cell.isNeighbor)
            std::cin >> listed;
    }
    steps.assign(stepCount, std::vector<Link>(cellCount));
    for (auto& step : steps)
        for (Link& link : step)
            std::cin >> link.lossDb >> link.load;
    NS_ABORT_MSG_UNLESS(std::cin, "The input is not as the head of drive.cc describes it.");
}

// Only the serving cell hears the uplink: the others have nothing to receive from the phone.
void
SetLosses(const std::vector<Link>& links, int serving)
{
    for (int i = 0; i < int(cells.size()); i++)
    {
        double uplinkDb = i == serving ? links[i].lossDb : UNHEARD_DB;
        downlinkLoss->SetLoss(Place(cells[i].device), Place(phone), links[i].lossDb, false);
        uplinkLoss->SetLoss(Place(phone), Place(cells[i].device), uplinkDb, false);
    }
}

// The other cells' traffic, as noise in proportion to their load. Simulating their users would
// cost several times the CPU.
void
Interfere(const std::vector<Link>& links, int serving)
{
    double watts = 0;
    for (int i = 0; i < int(cells.size()); i++)
        if (i != serving)
            watts += links[i].load * std::pow(10, (cells[i].powerDbm - links[i].lossDb - 30) / 10);

    auto signal = Create<SpectrumSignalParameters>();
    signal->duration = NanoSeconds(PDSCH_LENGTH_NS);
    signal->psd = Create<SpectrumValue>(noise->GetSpectrumModel());
    *signal->psd = watts / (RESOURCE_BLOCKS * BLOCK_HZ);
    phone->GetPhy()->GetDlSpectrumPhy()->StartRx(signal);
    // Left alone, ns-3 measures interference only in subframes that bring the phone data.
    phone->GetPhy()->ReportDataInterference(*signal->psd + *noise);
}

void
OnPdschStart(int previousStep, int previousServing)
{
    int step = Simulator::Now().GetMilliSeconds() / stepMs;
    int serving = CellIndex(phone->GetRrc()->GetCellId());
    if (step == int(steps.size()))
        return;
    if (step != previousStep || serving != previousServing)
        SetLosses(steps[step], serving);
    if (serving >= 0)
        Interfere(steps[step], serving);
    Simulator::Schedule(MilliSeconds(1), OnPdschStart, step, serving);
}

// Hands over to the strongest reported cell of the neighbour list. ns-3's own A3 algorithm has
// neither an offset nor a list.
void
OnMeasurementReport(uint64_t, uint16_t cellId, uint16_t rnti, LteRrcSap::MeasurementReport report)
{
    const Cell& cell = cells[CellIndex(cellId)];
    Ptr<LteEnbRrc> rrc = cell.device->GetRrc();
    if (rrc->GetUeManager(rnti)->GetState() != UeManager::CONNECTED_NORMALLY)
        return;
    for (const auto& candidate : report.measResults.measResultListEutra) // Strongest first.
        if (cell.isNeighbor[CellIndex(candidate.physCellId)])
            return rrc->SendHandoverRequest(rnti, candidate.physCellId);
}

void
OnMeasurement(uint16_t, uint16_t cellId, double rsrp, double rsrq, bool, uint8_t)
{
    sample.rsrp[CellIndex(cellId)].Add(rsrp);
    if (std::isfinite(rsrq))
        sample.rsrq[CellIndex(cellId)].Add(rsrq);
}

void
OnSinr(uint16_t cellId, uint16_t, double, double sinr, uint8_t)
{
    sample.sinr[CellIndex(cellId)].Add(10 * std::log10(sinr));
}

// The phone's trace gives only the size and the MCS of a transport block.
int
ResourceBlocks(const PhyReceptionStatParameters& block)
{
    static Ptr<LteAmc> amc = CreateObject<LteAmc>();
    int blocks = SCHEDULED_BLOCKS;
    while (blocks > 2 && amc->GetDlTbSizeFromMcs(block.m_mcs, blocks) / 8 > block.m_size)
        blocks -= 2;
    return blocks;
}

void
OnTransportBlock(PhyReceptionStatParameters block)
{
    sample.mcs.Add(block.m_mcs);
    sample.prbs.Add(ResourceBlocks(block));
    sample.errors.Add(!block.m_correctness);
    if (block.m_correctness)
        sample.bytes += block.m_size;
}

void
OnEvent(std::string name, uint64_t, uint16_t, uint16_t)
{
    sample.events.push_back(name);
}

// The serving cell of a second is the one that served for most of it.
void
PrintSample()
{
    int serving = -1, subframes = 0;
    Mean sinr;
    for (const auto& [cell, mean] : sample.sinr)
    {
        if (mean.count > subframes)
            std::tie(serving, subframes) = std::pair(cell, mean.count);
        sinr.sum += mean.sum;
        sinr.count += mean.count;
    }

    std::cout << "{\"serving\":" << (serving < 0 ? "null" : std::to_string(serving))
              << ",\"rsrq_db\":" << sample.rsrq[serving] << ",\"sinr_db\":" << sinr
              << ",\"mbps\":" << sample.bytes * 8e-6 << ",\"grants\":" << sample.mcs.count
              << ",\"prbs\":" << sample.prbs
              << ",\"mcs\":" << sample.mcs << ",\"bler\":" << sample.errors << ",\"rsrp_dbm\":[";
    for (size_t i = 0; i < cells.size(); i++)
        std::cout << (i ? "," : "") << sample.rsrp[i];
    std::cout << "],\"events\":[";
    for (size_t i = 0; i < sample.events.size(); i++)
        std::cout << (i ? "," : "") << '"' << sample.events[i] << '"';
    std::cout << "]}\n";

    sample = {};
    Simulator::Schedule(Seconds(1), PrintSample);
}

void
SetDefaults()
{
    Config::SetGlobal("SchedulerType", StringValue("ns3::PriorityQueueScheduler")); // The quickest.
    Config::SetDefault("ns3::LteEnbNetDevice::DlEarfcn", UintegerValue(EARFCN));
    Config::SetDefault("ns3::LteEnbNetDevice::UlEarfcn", UintegerValue(EARFCN + 18000));
    Config::SetDefault("ns3::LteEnbNetDevice::DlBandwidth", UintegerValue(RESOURCE_BLOCKS));
    Config::SetDefault("ns3::LteUeNetDevice::DlEarfcn", UintegerValue(EARFCN));
    Config::SetDefault("ns3::LteUePhy::NoiseFigure", DoubleValue(NOISE_FIGURE_DB));
    Config::SetDefault("ns3::LteHelper::AnrEnabled", BooleanValue(false));
    Config::SetDefault("ns3::SpectrumChannel::MaxLossDb", DoubleValue(UNHEARD_DB - 1));

    // Rare reports and large packets save CPU. The buffer holds a few of those packets.
    Config::SetDefault("ns3::LteUePhy::DownlinkCqiPeriodicity", TimeValue(MilliSeconds(20)));
    Config::SetDefault("ns3::LteUePhy::EnableUplinkPowerControl", BooleanValue(false));
    Config::SetDefault("ns3::PointToPointEpcHelper::S1uLinkMtu", UintegerValue(30000));
    Config::SetDefault("ns3::NoBackhaulEpcHelper::S5LinkMtu", UintegerValue(30000));
    Config::SetDefault("ns3::NoBackhaulEpcHelper::X2LinkMtu", UintegerValue(30000));
    Config::SetDefault("ns3::LteRlcUm::MaxTxBufferSize", UintegerValue(60000));
}

NodeContainer
CreateNodes(int count)
{
    NodeContainer nodes(count);
    MobilityHelper().Install(nodes);
    return nodes;
}

void
InstallCells(Ptr<LteHelper> lte)
{
    NodeContainer nodes = CreateNodes(cells.size());
    NetDeviceContainer devices = lte->InstallEnbDevice(nodes);
    lte->AddX2Interface(nodes);
    for (size_t i = 0; i < cells.size(); i++)
    {
        Cell& cell = cells[i];
        cell.device = DynamicCast<LteEnbNetDevice>(devices.Get(i));
        cell.device->GetPhy()->SetTxPower(cell.powerDbm);

        LteRrcSap::ReportConfigEutra a3;
        a3.eventId = LteRrcSap::ReportConfigEutra::EVENT_A3;
        a3.triggerQuantity = LteRrcSap::ReportConfigEutra::RSRP;
        a3.reportInterval = LteRrcSap::ReportConfigEutra::MS480;
        a3.a3Offset = EutranMeasurementMapping::ActualA3Offset2IeValue(cell.offsetDb);
        a3.hysteresis = EutranMeasurementMapping::ActualHysteresis2IeValue(cell.hysteresisDb);
        a3.timeToTrigger = cell.timeToTriggerMs;
        cell.device->GetRrc()->AddUeMeasReportConfig(a3);
        cell.device->GetRrc()->TraceConnectWithoutContext("RecvMeasurementReport",
                                                          MakeCallback(OnMeasurementReport));
    }
}

// A user's device with an address, not yet attached.
Ptr<LteUeNetDevice>
InstallUser(Ptr<LteHelper> lte, Ptr<EpcHelper> epc)
{
    NodeContainer node = CreateNodes(1);
    NetDeviceContainer device = lte->InstallUeDevice(node);
    InternetStackHelper().Install(node);
    epc->AssignUeIpv4Address(device);
    UdpServerHelper(PORT).Install(node);
    return DynamicCast<LteUeNetDevice>(device.Get(0));
}

void
Download(Ptr<EpcHelper> epc, Ptr<NetDevice> user, double mbps, int startS, int endS)
{
    if (startS == endS)
        return;
    UdpClientHelper source(user->GetNode()->GetObject<Ipv4>()->GetAddress(1, 0).GetLocal(), PORT);
    source.SetAttribute("PacketSize", UintegerValue(PACKET_BYTES));
    source.SetAttribute("Interval", TimeValue(Seconds(PACKET_BYTES * 8e-6 / mbps)));
    source.SetAttribute("MaxPackets", UintegerValue(UINT32_MAX));
    ApplicationContainer application = source.Install(epc->GetPgwNode());
    application.Start(Seconds(startS));
    application.Stop(Seconds(endS));
}

void
InstallPhone(Ptr<LteHelper> lte, Ptr<EpcHelper> epc)
{
    phone = InstallUser(lte, epc);
    lte->Attach(phone);
    double slowMbps = std::min(SOURCE_MBPS, incident.sourceMbps);
    Download(epc, phone, SOURCE_MBPS, 0, incident.startS);
    Download(epc, phone, slowMbps, incident.startS, incident.endS);
    Download(epc, phone, SOURCE_MBPS, incident.endS, steps.size() * stepMs / 1000);
}

// The crowd stands near its cell, hears no other, and downloads while the incident lasts.
void
InstallCrowd(Ptr<LteHelper> lte, Ptr<EpcHelper> epc)
{
    Ptr<NetDevice> cell = cells[incident.cell].device;
    for (int i = 0; i < incident.users; i++)
    {
        Ptr<NetDevice> user = InstallUser(lte, epc);
        downlinkLoss->SetLoss(Place(cell), Place(user), CROWD_LOSS_DB, false);
        uplinkLoss->SetLoss(Place(user), Place(cell), CROWD_LOSS_DB, false);
        lte->Attach(user, cell);
        Download(epc, user, CROWD_MBPS, incident.startS, incident.endS);
    }
}

void
Record()
{
    Ptr<LteUePhy> phy = phone->GetPhy();
    phy->TraceConnectWithoutContext("ReportUeMeasurements", MakeCallback(OnMeasurement));
    phy->TraceConnectWithoutContext("ReportCurrentCellRsrpSinr", MakeCallback(OnSinr));
    phy->GetDlSpectrumPhy()->TraceConnectWithoutContext("DlPhyReception",
                                                        MakeCallback(OnTransportBlock));

    Ptr<LteUeRrc> rrc = phone->GetRrc();
    rrc->TraceConnect("HandoverEndOk", "Handover Success", MakeCallback(OnEvent));
    rrc->TraceConnect("HandoverEndError", "Handover Failure", MakeCallback(OnEvent));
    rrc->TraceConnect("RadioLinkFailure", "Radio Link Failure", MakeCallback(OnEvent));
    rrc->TraceConnect("ConnectionEstablished",
                      "RRC Connection Setup Complete",
                      MakeCallback(OnEvent));

    // Just after the second's last measurement.
    Simulator::Schedule(Seconds(1) + MicroSeconds(1), PrintSample);
}

Ptr<MatrixPropagationLossModel>
LossMatrix(Ptr<SpectrumChannel> channel)
{
    return DynamicCast<MatrixPropagationLossModel>(channel->GetPropagationLossModel());
}

int
main()
{
    ReadInput();
    SetDefaults();

    auto lte = CreateObject<LteHelper>();
    auto epc = CreateObject<PointToPointEpcHelper>();
    lte->SetEpcHelper(epc);
    lte->SetSchedulerType("ns3::RrFfMacScheduler");
    lte->SetPathlossModelType(MatrixPropagationLossModel::GetTypeId());
    InstallCells(lte);
    InstallPhone(lte, epc);
    Record();

    downlinkLoss = LossMatrix(lte->GetDownlinkSpectrumChannel());
    uplinkLoss = LossMatrix(lte->GetUplinkSpectrumChannel());
    InstallCrowd(lte, epc);
    noise = LteSpectrumValueHelper::CreateNoisePowerSpectralDensity(EARFCN,
                                                                    RESOURCE_BLOCKS,
                                                                    NOISE_FIGURE_DB);
    Simulator::Schedule(NanoSeconds(PDSCH_START_NS), OnPdschStart, -1, -1);

    Simulator::Stop(MilliSeconds(steps.size() * stepMs) + MicroSeconds(2));
    Simulator::Run();
    Simulator::Destroy();
}
