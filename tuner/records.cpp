#include "tuner/records.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sqlite3.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>

#include "support/diagnostic.h"

namespace lw::tuner {
namespace {

constexpr std::int64_t kApplication = 0x4C575452;  // "LWTR"
constexpr std::int64_t kFormat = 1;
constexpr int kMostWaitMilliseconds = 30000;

constexpr double kMostDissimilarity = 0.6;
/// Added for a task with another target, or other sizes.
constexpr double kOtherTarget = 0.2;
constexpr double kOtherSizes = 0.01;

constexpr const char* kSchema = R"(
  CREATE TABLE tasks (
    key TEXT PRIMARY KEY, kernel TEXT NOT NULL, target TEXT NOT NULL, sizes TEXT NOT NULL);
  CREATE TABLE traits (
    task TEXT NOT NULL REFERENCES tasks, name TEXT NOT NULL, value REAL NOT NULL,
    PRIMARY KEY (task, name)) WITHOUT ROWID;
  CREATE TABLE measurements (
    id INTEGER PRIMARY KEY, task TEXT NOT NULL REFERENCES tasks, verdict TEXT NOT NULL,
    seconds REAL NOT NULL, cost REAL NOT NULL, code TEXT NOT NULL, note TEXT NOT NULL,
    proposer TEXT NOT NULL);
  CREATE INDEX measurements_by_task ON measurements (task);
  CREATE TABLE decisions (
    measurement INTEGER NOT NULL REFERENCES measurements, position INTEGER NOT NULL,
    name TEXT NOT NULL, taken TEXT NOT NULL, options TEXT NOT NULL,
    PRIMARY KEY (measurement, position)) WITHOUT ROWID;
)";

Verdict verdict_named(const std::string& text, double seconds) {
  for (const Verdict verdict : {Verdict::Refused, Verdict::TimedOut}) {
    if (text == name(verdict)) return verdict;
  }
  return text == name(Verdict::Measured) && seconds > 0 ? Verdict::Measured : Verdict::Failed;
}

}  // namespace

class Records::Statement {
 public:
  using Value = std::variant<std::int64_t, double, std::string>;

  Statement(const Records& records, const char* sql, const std::vector<Value>& values = {})
      : records_(records), statement_(nullptr, sqlite3_finalize) {
    sqlite3_stmt* prepared = nullptr;
    if (sqlite3_prepare_v2(records.database_.get(), sql, -1, &prepared, nullptr) != SQLITE_OK)
      records.fail_to_use();
    statement_.reset(prepared);
    int position = 0;
    for (const Value& value : values) {
      if (const auto* text = std::get_if<std::string>(&value)) {
        sqlite3_bind_text(prepared, ++position, text->c_str(), -1, SQLITE_TRANSIENT);
      } else if (const auto* real = std::get_if<double>(&value)) {
        sqlite3_bind_double(prepared, ++position, *real);
      } else {
        sqlite3_bind_int64(prepared, ++position, std::get<std::int64_t>(value));
      }
    }
  }

  /// Whether there is another row.
  bool step() {
    const int status = sqlite3_step(statement_.get());
    if (status != SQLITE_ROW && status != SQLITE_DONE) records_.fail_to_use();
    return status == SQLITE_ROW;
  }

  std::int64_t integer(int column) const { return sqlite3_column_int64(statement_.get(), column); }
  double real(int column) const { return sqlite3_column_double(statement_.get(), column); }
  std::string text(int column) const {
    const unsigned char* bytes = sqlite3_column_text(statement_.get(), column);
    return bytes == nullptr ? "" : reinterpret_cast<const char*>(bytes);
  }

 private:
  const Records& records_;
  std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> statement_;
};

class Records::Transaction {
 public:
  explicit Transaction(const Records& records) : records_(records) {
    records.execute("BEGIN IMMEDIATE");
  }
  /// Does nothing after `commit`.
  ~Transaction() { sqlite3_exec(records_.database_.get(), "ROLLBACK", nullptr, nullptr, nullptr); }
  Transaction(const Transaction&) = delete;
  Transaction& operator=(const Transaction&) = delete;

  void commit() { records_.execute("COMMIT"); }

 private:
  const Records& records_;
};

Records::Records(std::string path) : path_(std::move(path)) {
  sqlite3* opened = nullptr;
  // An absolute path cannot be taken for a URI or ":memory:".
  const int status = sqlite3_open(std::filesystem::absolute(path_).c_str(), &opened);
  database_ = {opened, sqlite3_close};
  if (status != SQLITE_OK) fail_to_use();
  sqlite3_busy_timeout(opened, kMostWaitMilliseconds);

  Transaction transaction(*this);
  if (integer("SELECT count(*) FROM sqlite_master") == 0) {
    execute(fmt::format("PRAGMA application_id = {}; PRAGMA user_version = {}; {}", kApplication,
                        kFormat, kSchema)
                .c_str());
  }
  if (integer("PRAGMA application_id") != kApplication)
    fail(Problem::BadInput, fmt::format("'{}' is a database, but not of tuning records", path_));
  if (const std::int64_t format = integer("PRAGMA user_version"); format != kFormat) {
    throw Failure(
        {.problem = Problem::BadInput,
         .message = fmt::format("'{}' has records in format {}, and this version reads {}", path_,
                                format, kFormat),
         .help = "name another file with --records"});
  }
  transaction.commit();
}

void Records::fail_to_use() const {
  fail(Problem::BadInput,
       fmt::format("cannot keep records in '{}': {}", path_, sqlite3_errmsg(database_.get())));
}

void Records::execute(const char* sql) const {
  if (sqlite3_exec(database_.get(), sql, nullptr, nullptr, nullptr) != SQLITE_OK) fail_to_use();
}

std::int64_t Records::integer(const char* sql) const {
  Statement query(*this, sql);
  return query.step() ? query.integer(0) : 0;
}

std::vector<Task> Records::tasks() const {
  std::vector<Task> tasks;
  Statement rows(*this, "SELECT key, kernel, target, sizes FROM tasks ORDER BY rowid");
  while (rows.step()) {
    Task& task = tasks.emplace_back(Task{rows.text(0), rows.text(1), rows.text(2), rows.text(3)});
    Statement traits(*this, "SELECT name, value FROM traits WHERE task = ?", {task.key});
    while (traits.step()) task.traits[traits.text(0)] = std::max(traits.real(1), 0.0);
  }
  return tasks;
}

std::vector<Measurement> Records::measurements(const Task& task) const {
  std::vector<Measurement> measurements;
  Statement rows(*this,
                 "SELECT id, verdict, seconds, cost, code, note, proposer FROM measurements "
                 "WHERE task = ? ORDER BY id",
                 {task.key});
  while (rows.step()) {
    Path path;
    Statement decisions(
        *this, "SELECT name, taken, options FROM decisions WHERE measurement = ? ORDER BY position",
        {rows.integer(0)});
    while (decisions.step())
      path.push_back({decisions.text(0), decisions.text(1), split(decisions.text(2), '\t')});
    measurements.push_back({std::move(path), verdict_named(rows.text(1), rows.real(2)),
                            rows.real(2), rows.real(3), rows.text(4), rows.text(5), rows.text(6)});
  }
  return measurements;
}

void Records::add(const Task& task, const Measurement& measurement) {
  const auto insert = [&](const char* sql, const std::vector<Statement::Value>& values) {
    Statement(*this, sql, values).step();
  };
  Transaction transaction(*this);
  insert("INSERT OR IGNORE INTO tasks VALUES (?, ?, ?, ?)",
         {task.key, task.kernel, task.target, task.sizes});
  for (const auto& [trait, value] : task.traits)
    insert("INSERT OR IGNORE INTO traits VALUES (?, ?, ?)", {task.key, trait, value});
  insert("INSERT INTO measurements VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)",
         {task.key, std::string(name(measurement.verdict)), measurement.seconds, measurement.cost,
          measurement.code, measurement.note, measurement.proposer});
  const std::int64_t id = sqlite3_last_insert_rowid(database_.get());
  std::int64_t position = 0;
  for (const Decision& decision : measurement.path) {
    insert("INSERT INTO decisions VALUES (?, ?, ?, ?, ?)",
           {id, position++, decision.name, decision.taken,
            fmt::format("{}", fmt::join(decision.options, "\t"))});
  }
  transaction.commit();
}

std::vector<Choices> Records::best_of_similar(const Task& task) const {
  constexpr std::size_t kMostTasks = 20;
  const std::vector<Task> all = tasks();
  std::vector<std::pair<double, const Task*>> similar;
  for (const Task& other : all) {
    const double distance = dissimilarity(task.traits, other.traits) +
                            (other.target == task.target ? 0 : kOtherTarget) +
                            (other.sizes == task.sizes ? 0 : kOtherSizes);
    if (other.key != task.key && distance <= kMostDissimilarity)
      similar.emplace_back(-distance, &other);
  }
  // Among equals, the latest comes first.
  std::ranges::sort(similar, std::greater());
  similar.resize(std::min(similar.size(), kMostTasks));
  std::vector<Choices> choices;
  for (const auto& [closeness, other] : similar) {
    const std::vector<Measurement> tried = measurements(*other);
    const std::vector<const Measurement*> best = ranked(tried);
    if (!best.empty()) choices.push_back(choices_of(best.front()->path));
  }
  return choices;
}

std::string default_records_path() {
  const char* cache = std::getenv("XDG_CACHE_HOME");
  const char* home = std::getenv("HOME");
  const bool has_cache = cache != nullptr && *cache == '/';
  if (!has_cache && home == nullptr)
    fail(Problem::BadInput, "there is no home folder for the records; name a file with --records");
  const std::string folder = (has_cache ? cache : home + std::string("/.cache")) + "/loopwright";
  std::error_code reported_on_opening;
  std::filesystem::create_directories(folder, reported_on_opening);
  return folder + "/tuning.sqlite";
}

}  // namespace lw::tuner
