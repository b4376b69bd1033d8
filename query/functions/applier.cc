#include "query/functions/applier.h"

namespace faro::query {

Applier::Applier(const Apply& option, Passing passing, raw::Host host, raw::Writer& out)
    : passing_(std::move(passing)),
      python_(option.function.empty() ? nullptr
                                      : std::make_unique<Interpreter>(option, host, &out)),
      packets_(option, passing_, host, [this, &out](std::string_view packet, size_t rows) {
        if (python_) {
          python_->Send(packet);
          return;
        }
        out.Add(packet);
        out.CountRows(rows);
      }) {}

void Applier::Finish() {
  packets_.Finish();
  if (python_) python_->Finish();
}

void CheckFunction(const Apply& option, raw::Host host) {
  // The package has had its functions in hand.
  if (option.function.empty() || option.function.ends_with(".pickle")) return;
  Interpreter python(option, host, nullptr);
  ByteBuilder packet;
  batches::AddPacket({"end"}, packet);
  python.Send(packet.View());
  python.Finish();
}

}  // namespace faro::query
