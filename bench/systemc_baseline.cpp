// The model that a user would write without flitsim: a SystemC TLM-2.0 initiator, router and
// target in the approximately-timed style (IEEE 1666-2011, the base protocol). Each of the four
// phases of a transaction passes through a payload event queue. It copies real data, but has no
// flits, credits, CRC, checks or statistics.
//
// Usage: systemc_baseline TRANSACTIONS. Prints how many completed.
#include <array>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <iostream>
#include <queue>
#include <vector>

#include <systemc>
#include <tlm>
#include <tlm_utils/peq_with_cb_and_phase.h>
#include <tlm_utils/simple_initiator_socket.h>
#include <tlm_utils/simple_target_socket.h>

namespace
{

using sc_core::SC_NS;
using sc_core::sc_time;
using Payload = tlm::tlm_generic_payload;

constexpr unsigned line_bytes = 64;
constexpr unsigned footprint_bytes = 1U << 20;
constexpr unsigned most_outstanding = 64;

// What the three parts share: a phase arrives by a socket, waits in the queue, and is handled.
class Part : public sc_core::sc_module
{
  protected:
    explicit Part(const sc_core::sc_module_name &name) : sc_module(name)
    {
    }

    virtual void handle(Payload &payload, const tlm::tlm_phase &phase) = 0;

  public:
    tlm::tlm_sync_enum receive(Payload &payload, tlm::tlm_phase &phase, sc_time &delay)
    {
        events.notify(payload, phase, delay);
        return tlm::TLM_ACCEPTED;
    }

  private:
    tlm_utils::peq_with_cb_and_phase<Part> events{ this, &Part::handle };
};

struct DownSocket : tlm_utils::simple_initiator_socket<Part> {
    explicit DownSocket(Part *owner)
    {
        register_nb_transport_bw(owner, &Part::receive);
    }

    void send(Payload &payload, tlm::tlm_phase phase, sc_time delay)
    {
        (*this)->nb_transport_fw(payload, phase, delay);
    }
};

struct UpSocket : tlm_utils::simple_target_socket<Part> {
    explicit UpSocket(Part *owner)
    {
        register_nb_transport_fw(owner, &Part::receive);
    }

    void send(Payload &payload, tlm::tlm_phase phase, sc_time delay)
    {
        (*this)->nb_transport_bw(payload, phase, delay);
    }
};

// Random reads and writes, two to one, from a pool of payloads.
class Initiator final : public Part, tlm::tlm_mm_interface
{
  public:
    Initiator(const sc_core::sc_module_name &name, uint64_t transactions, UpSocket &peer)
        : Part(name), unissued(transactions)
    {
        down.bind(peer);
        for (unsigned i = 0; i < most_outstanding; i++) {
            payloads[i].set_mm(this);
            payloads[i].set_data_ptr(lines[i].data());
            payloads[i].set_data_length(line_bytes);
            payloads[i].set_streaming_width(line_bytes);
            pool.push_back(&payloads[i]);
        }
    }

    uint64_t completed() const
    {
        return completions;
    }

  private:
    void start_of_simulation() override
    {
        issue();
    }

    void free(Payload *payload) override
    {
        pool.push_back(payload);
        issue();
    }

    // The base protocol allows one request at a time between BEGIN_REQ and END_REQ.
    void issue()
    {
        if (requesting || pool.empty() || unissued == 0)
            return;
        Payload &payload = *pool.back();
        pool.pop_back();
        requesting = true;
        unissued--;

        random = random * 6364136223846793005U + 1442695040888963407U; // Knuth's MMIX generator
        payload.set_address((random >> 32) % footprint_bytes / line_bytes * line_bytes);
        payload.set_command((random >> 52) % 3 == 0 ? tlm::TLM_WRITE_COMMAND
                                                    : tlm::TLM_READ_COMMAND);
        payload.set_response_status(tlm::TLM_INCOMPLETE_RESPONSE);
        payload.acquire();
        down.send(payload, tlm::BEGIN_REQ, sc_core::SC_ZERO_TIME);
    }

    void handle(Payload &payload, const tlm::tlm_phase &phase) override
    {
        if (phase == tlm::END_REQ) {
            requesting = false;
            issue();
            return;
        }
        completions += payload.is_response_ok() ? 1 : 0;
        down.send(payload, tlm::END_RESP, sc_core::SC_ZERO_TIME);
        payload.release();
    }

    DownSocket down{ this };
    std::array<Payload, most_outstanding> payloads;
    std::array<std::array<unsigned char, line_bytes>, most_outstanding> lines{};
    std::vector<Payload *> pool;
    uint64_t unissued;
    uint64_t completions = 0;
    uint64_t random = 1;
    bool requesting = false;
};

// Passes each phase on after a delay. With one target there is no address to decode.
struct Router final : Part {
    Router(const sc_core::sc_module_name &name, UpSocket &peer) : Part(name)
    {
        down.bind(peer);
    }

    void handle(Payload &payload, const tlm::tlm_phase &phase) override
    {
        if (phase == tlm::BEGIN_REQ || phase == tlm::END_RESP)
            down.send(payload, phase, hop);
        else
            up.send(payload, phase, hop);
    }

    UpSocket up{ this };
    DownSocket down{ this };
    const sc_time hop{ 0.5, SC_NS };
};

// Memory with a fixed latency, long enough to keep every payload in flight.
struct Target final : Part {
    explicit Target(const sc_core::sc_module_name &name) : Part(name)
    {
    }

    void handle(Payload &payload, const tlm::tlm_phase &phase) override
    {
        if (phase == tlm::BEGIN_REQ) {
            payload.acquire();
            access(payload);
            up.send(payload, tlm::END_REQ, sc_core::SC_ZERO_TIME);
            responses.emplace(&payload, sc_core::sc_time_stamp() + latency);
        } else {
            responding = false;
            payload.release();
        }
        respond();
    }

    void access(Payload &payload)
    {
        unsigned char *line = &memory[payload.get_address()];

        if (payload.is_read())
            std::memcpy(payload.get_data_ptr(), line, line_bytes);
        else
            std::memcpy(line, payload.get_data_ptr(), line_bytes);
        payload.set_response_status(tlm::TLM_OK_RESPONSE);
    }

    // The base protocol allows one response at a time between BEGIN_RESP and END_RESP.
    void respond()
    {
        if (responding || responses.empty())
            return;
        const auto [payload, ready] = responses.front();
        const sc_time &now = sc_core::sc_time_stamp();

        responses.pop();
        responding = true;
        up.send(*payload, tlm::BEGIN_RESP, ready > now ? ready - now : sc_core::SC_ZERO_TIME);
    }

    UpSocket up{ this };
    std::vector<unsigned char> memory = std::vector<unsigned char>(footprint_bytes);
    std::queue<std::pair<Payload *, sc_time>> responses;
    const sc_time latency{ 100, SC_NS };
    bool responding = false;
};

} // namespace

int sc_main(int argc, char *argv[])
{
    const uint64_t transactions = argc == 2 ? std::strtoull(argv[1], nullptr, 10) : 0;
    if (transactions == 0) {
        std::cerr << "usage: systemc_baseline TRANSACTIONS\n";
        return 2;
    }

    Target target("target");
    Router router("router", target.up);
    Initiator initiator("initiator", transactions, router.up);

    sc_core::sc_start();
    std::cout << initiator.completed() << '\n';
    return initiator.completed() == transactions ? 0 : 1;
}
