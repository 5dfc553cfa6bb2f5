#include <zlib.h>

#include <filesystem>

#include "tests/target/fixture.h"

namespace singer::test {
namespace {

using TargetInput = TargetTest;
using TargetValues = TargetTest;

TEST_F(TargetInput, UpsertsInterleavedStreamsAndPrintsTheLastStateByteForByte) {
  const Outcome run = Load(Schema("t", kIdAndV) + Schema("log", "v:string", "") + Rows({1, 2}) +
                           Record("log", "'v':'x'") + Rows({1}, "b") + Record("log", "'v':'x'") +
                           State("{ 'n' : 1.10, 'big':[123456789012345678901234567890] }"));
  EXPECT_EQ(run.out, Line("{ 'n' : 1.10, 'big':[123456789012345678901234567890] }"));
  EXPECT_EQ(PrintState(), run.out);
  EXPECT_EQ(Query("SELECT * FROM t"), "1|b 2|a");
  EXPECT_EQ(Query("SELECT * FROM log"), "x x");
  EXPECT_THAT(run.err, HasSubstr("t: 2 inserted, 1 updated"));
}

TEST_F(TargetInput, TakesTheQuirksOfOtherTaps) {
  const Outcome run = Load(
      "\xEF\xBB\xBF" +
      Line("{'key_properties':'id','schema':{'properties':{'id':{'type':'integer'},"
           "'größe':{'anyOf':[{'type':'null'},{'type':'number'}]},'any':{}}},'stream':'t',"
           "'type':'schema'}\r\n\r\n  ") +
      Line("{'record': {'gr\\u00f6\\u00dfe': NaN, 'any': 'a\\u0000b', 'id': 1}, 'stream': 't', "
           "'type': 'record '}") +
      Line("{'type':'NEWS'}") + Line("{'type':'NEWS'}") + State("null") +
      R"({"type":"RECORD","stream":"t","record":{"id":2,"größe":-Infinity,"new":true}})");
  EXPECT_EQ(Query("SELECT id, größe, hex(any), new FROM t"), "1|NULL|610062|NULL 2|-inf||1");
  EXPECT_EQ(run.out, "");
  EXPECT_EQ(run.err.find("NEWS"), run.err.rfind("NEWS"));
}

TEST_F(TargetInput, AnAbsentFieldIsNullEvenIfNoSchemaDeclaredIt) {
  Load(Schema("t", kIdAndV) + Record("t", "'id':1,'v':'a','more':5"));
  Load(Schema("t", kIdAndV) + Record("t", "'id':1"));
  EXPECT_EQ(Query("SELECT * FROM t"), "1|NULL|NULL");
  Load(Schema("u", kIdAndV, "'id'", "'additionalProperties':false") +
       Record("u", "'id':1,'more':{'a':[1]},'v':'a'"));
  EXPECT_EQ(Query("SELECT * FROM u"), "1|a");
}

TEST_F(TargetInput, ABadLineIsNamedAndWhatAStateCoveredStays) {
  const std::string good = Schema("t", kIdAndV) + Rows({1}) + State("{'n':1}") + Rows({2});
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"INFO starting\n", "not a valid JSON"},
      {Record("t", "'id':3,'v':tru"), "not valid JSON"},
      {Record("t", "'id':03"), "not valid JSON"},
      {Record("t", "'id':3,'v':[1,,2]"), "JSON"},
      {Record("t", "'id':3,'v':'\xFF'"), "UTF-8"},
      {Record("t", "'id':null"), "stream t: The record's key field \"id\""},
      {Record("t", "'v':'a'"), "key field \"id\""},
      {Record("other", "'id':3"), "before the stream's SCHEMA"},
      {Line("{'type':'RECORD','stream':'t'}"), "no \"record\""},
      {Line("{'type':'SCHEMA','stream':'u','schema':{}}"), "no \"properties\""},
      {Line("{'stream':'t'}"), "no \"type\""},
      {Line("{'type':'RECORD.','stream':'t','record':{'id':3}}"), "type RECORD, not RECORD."},
      {Line("{'type':'STATE','value':1}{'type':'STATE','value':2}"), "line of its own"},
      {State("{'x-sync':{'version':2}}"), "Upgrade"},
      {Record("t", "'id':3,'v':" + std::string(501, '[') + std::string(501, ']')), "limit of 500"},
      {R"({"type":"RECORD","stream":"t","record":{"id":3,"v":"a)", "mid-line"}};
  for (const auto& [line, problem] : cases) {
    const Outcome run = Feed(good + line);
    EXPECT_THAT(run, AllOf(Fails(1, "Line 5 of the input"), Fails(1, problem))) << line;
    EXPECT_EQ(run.out, Line("{'n':1}"));
    EXPECT_EQ(Query("SELECT id FROM t"), "1");
  }
}

TEST_F(TargetInput, LimitsTheColumnsAndTheLine) {
  std::string fields = "id:integer";
  for (int i = 1; i < 1990; ++i) fields += " f" + std::to_string(i) + ":string";
  Configure("'add_record_metadata':true");
  Load(Schema("t", fields) + Record("t", "'id':1") + Record("t", "'id':1,'f1989':'x'"));
  EXPECT_EQ(Query("SELECT f1989 FROM t"), "x");
  EXPECT_THAT(Feed(Schema("t", fields + " last:string")), Fails(1, "limit of 1990"));
  EXPECT_THAT(Feed("", {"--input", "/dev/zero"}), Fails(1, "limit of 512 MiB"));
}

TEST_F(TargetInput, NoInputCreatesNothing) {
  EXPECT_THAT(Feed(""), Fails(0, "no input"));
  EXPECT_EQ(PrintState(), "{}\n");
  EXPECT_THAT(Feed(RunState("open") + RunState("failed", "'error':'No login','retry':true")),
              Fails(75, "No login"));
  EXPECT_TRUE(std::filesystem::is_empty(folder_.path()));
}

TEST_F(TargetInput, LoadsBatchFilesOrFails) {
  const std::string packed = folder_ / "b 1.gz";
  gzFile file = gzopen(packed.c_str(), "wb");
  gzputs(file, Line("{'id':2,'v':'packed'}").c_str());
  gzclose(file);
  const auto batch = [](const std::string& format, const std::string& urls) {
    return Schema("t", kIdAndV) +
           Line("{'type':'BATCH','stream':'t','encoding':{'format':'" + format +
                "','compression':'none'},'manifest':[" + urls + "]}") +
           State("{}");
  };
  folder_.Write("plain", Line("{'id':1,'v':'plain'}"));
  const std::string root = "'file://" + folder_.path();
  Load(batch("jsonl", root + "/plain'," + root + "/b%201.gz'") + Rows({3}));
  EXPECT_EQ(Query("SELECT * FROM t"), "1|plain 2|packed 3|a");

  std::filesystem::resize_file(packed, std::filesystem::file_size(packed) - 6);
  for (const auto& [input, problem] :
       {std::pair(batch("parquet", root + "/plain'"), "parquet"),
        std::pair(batch("jsonl", "'s3://b/k'"), "s3"),
        std::pair(batch("jsonl", root + "/none'"), "Cannot open"),
        std::pair(batch("jsonl", root + "/b 1.gz'"), "end of file")}) {
    const Outcome run = Feed(input);
    EXPECT_THAT(run, Fails(1, problem));
    EXPECT_EQ(run.out, "");
  }
}

TEST_F(TargetValues, NumbersAreNumbersWhileThatLosesNoDigit) {
  const std::string schema = Schema("t", "id:integer p:{'type':'number','multipleOf':0.01}");
  Load(schema + Record("t", "'id':-9223372036854775808,'p':19.99") +
       Record("t", "'id':1,'p':0.30000000000000004") + Record("t", "'id':2.0,'p':1E+300"));
  EXPECT_EQ(Query("SELECT id, p, typeof(p) FROM t"),
            "-9223372036854775808|19.99|real 1|0.30000000000000004|real 2|1e+300|real");

  Execute("CREATE INDEX mine ON t (p); CREATE VIEW dear AS SELECT id FROM t WHERE p = 19.99");
  EXPECT_THAT(
      Load(schema + Record("t", "'id':18446744073709551614,'p':12345678901234567890.0123456789") +
           Record("t", "'id':18446744073709551615,'p':9007199254740993"))
          .err,
      HasSubstr("t.id has a value that its type would alter"));
  EXPECT_EQ(Query("SELECT id, p__exact FROM t WHERE typeof(id) = 'text' ORDER BY id"),
            "18446744073709551614|12345678901234567890.0123456789 "
            "18446744073709551615|9007199254740993");
  EXPECT_EQ(Query("SELECT * FROM dear"), "-9223372036854775808");
  EXPECT_EQ(Query("SELECT name FROM sqlite_master WHERE name = 'mine'"), "mine");
}

TEST_F(TargetValues, ADecimalIsLongIfSqliteDoesNotPrintItBack) {
  Sync("id:integer d:number f:number", "'id'", "'types':{'d':'decimal(19,4)','f':'double'}",
       Record("t", "'id':1,'d':12345678901.2500,'f':1234567890123.4567") +
           Record("t", "'id':2,'d':1234567890123.4567,'f':5e-324"));
  EXPECT_EQ(Query("SELECT d, d__exact, typeof(f) FROM t"),
            "12345678901.25|NULL|real 1234567890123.4568|1234567890123.4567|real");
}

TEST_F(TargetValues, BytesAndNestedValuesArrive) {
  Load(Schema("t",
              "id:integer h:{'type':'string','contentEncoding':'base16'} "
              "b:{'type':'string','contentEncoding':'base64'} o:object s:string") +
       Record("t",
              "'id':1,'h':'00fF','b':'AP8=','s':2024,'o':{ 'gr\\u00f6\\u00dfe' : [1.10, NaN, "
              "'a\\'\\n'], 'n':123456789012345678901234567890, 'e':{} }") +
       Record("t", "'id':2,'h':'','b':'not base64!','s':'','o':'[1]'"));
  EXPECT_EQ(Query("SELECT h, b, s, o FROM t"),
            "x'00FF'|x'00FF'|2024|"
            R"({"größe":[1.10,null,"a\"\n"],"n":123456789012345678901234567890,"e":{}})"
            " x''|not base64!||[1]");
  EXPECT_EQ(Query("SELECT o ->> '$.größe[0]' FROM t WHERE id = 1"), "1.1");
}

TEST_F(TargetValues, AValueThatContradictsItsSchemaIsStored) {
  Load(Schema("t", "id:integer n:integer") + Record("t", "'id':1,'n':'007'") +
       Record("t", "'id':'1','n':'007'") + Record("t", "'id':'x','n':1.5"));
  EXPECT_EQ(Query("SELECT * FROM t"), "1|007 x|1.5");
}

TEST_F(TargetValues, ExactTextOverridesTheRecord) {
  Sync(kIdAndV, "'id'", "",
       Record("t", "'id':1,'v':null", "'x-sync':{'exact':{'v':'0000-00-00'}}"));
  EXPECT_EQ(Query("SELECT v FROM t"), "0000-00-00");
}

}  // namespace
}  // namespace singer::test
