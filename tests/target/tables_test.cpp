#include "tests/target/fixture.h"

namespace singer::test {
namespace {

using TargetNames = TargetTest;
using TargetChanges = TargetTest;

const std::string kEveryRow = "'covers':'all'";

TEST_F(TargetNames, StreamsAndFieldsNeverShareAName) {
  std::string input;
  for (const char* stream : {"shop-line-items", "shop-gift-items", "shop.line_items", "sqlite_x",
                             "_singer_runs", "a\\'; DROP--"}) {
    input +=
        Schema(stream, "Sku:string SKU:string rowid:string oid:string _rowid_:string", "'Sku'") +
        Record(stream, "'Sku':'1','SKU':'2'");
  }
  Load(input);
  Load(Schema("shop.line_items", "SKU:string Sku:string", "'Sku'") +
       Record("shop.line_items", "'Sku':'1','SKU':'3'"));
  EXPECT_EQ(Query("SELECT name FROM _singer_tables ORDER BY rowid"),
            "shop_line_items shop_gift_items shop_line_items_2 t_sqlite_x t__singer_runs "
            "a\"; DROP__");
  EXPECT_EQ(Query("SELECT Sku, SKU_2 FROM shop_line_items"), "1|2");
  EXPECT_EQ(Query("SELECT Sku, SKU_2 FROM shop_line_items_2"), "1|3");
}

TEST_F(TargetNames, TheUsersTableIsWrittenOnlyIfNamed) {
  Load(Schema("t", kIdAndV) + Rows({1}));
  Execute(
      "DROP TABLE t; CREATE TABLE t (id INTEGER PRIMARY KEY, mine); INSERT INTO t VALUES (1, 9)");
  EXPECT_THAT(Feed(Schema("t", kIdAndV) + Rows({1})), Fails(1, "table_names"));
  EXPECT_EQ(Query("SELECT * FROM t"), "1|9");
  Configure("'table_names':{'t':'t','u':'T'}");
  Load(Schema("t", kIdAndV) + Rows({1}));
  EXPECT_EQ(Query("SELECT * FROM t"), "1|9|a");
  EXPECT_THAT(Feed(Schema("u", kIdAndV)), Fails(2, "belongs to the stream t"));
  EXPECT_THAT(Feed(Schema("t", kIdAndV, "'v'")), Fails(1, "primary key of your table"));
}

TEST_F(TargetNames, AnotherSourceNeedsAnotherTable) {
  Sync(kIdAndV, "'id'", kWholeTable, Rows({1}));
  const std::string other = WholeRun(Hinted(kIdAndV, "'id'", kWholeTable + ",'source':'db/other'") +
                                     Rows({2}) + Report("done", 1));
  EXPECT_THAT(Feed(other, {"--state-id", "other"}), Fails(1, "is a copy of db/shop"));

  Configure("'table_names':{'t':'theirs'}");
  Load(other, {"--state-id", "other"});
  EXPECT_EQ(Query("SELECT t.id, theirs.id FROM t, theirs"), "1|2");
  Configure("");
  EXPECT_THAT(Feed(other), Fails(0, "was a copy of db/shop"));
}

TEST_F(TargetChanges, ARebuildKeepsWhatTheUserAdded) {
  Load(Schema("t", "id:integer v:integer gone:string") + Record("t", "'id':1,'v':5,'gone':'x'"));
  Execute(
      "ALTER TABLE t ADD note TEXT DEFAULT 'a, (b' /* c, d */ CHECK (note != '');"
      "ALTER TABLE t ADD twice AS (id * 2); CREATE INDEX mine ON t (v);"
      "CREATE VIEW w AS SELECT v FROM t; CREATE TABLE audit (id);"
      "CREATE TRIGGER watch AFTER INSERT ON t BEGIN INSERT INTO audit VALUES (new.id); END");
  Load(Schema("t", "id:integer V:string fresh:number") + Record("t", "'id':2,'V':'007'"));
  EXPECT_EQ(Query("SELECT *, typeof(v) FROM t"),
            "1|5|x|a, (b|2|NULL|text 2|007|NULL|a, (b|4|NULL|text");
  EXPECT_EQ(Query("SELECT * FROM w, audit ORDER BY 1 DESC"), "5|2 007|2");
  EXPECT_EQ(Query("SELECT name FROM pragma_index_list('t')"), "mine");
}

TEST_F(TargetChanges, ANewFieldLeavesTheUsersColumnOfThatNameAlone) {
  Load(Schema("t", kIdAndV) + Rows({1}));
  Execute("ALTER TABLE t ADD Note; UPDATE t SET note = 'mine'");
  Load(Schema("t", "id:integer note:string") + Record("t", "'id':1,'note':'old'"));
  Load(Schema("t", kIdAndV + " note:string") + Record("t", "'id':1,'v':'back','note':'new'"));
  EXPECT_EQ(Query("SELECT v, note, note_2 FROM t"), "back|mine|new");

  Execute("ALTER TABLE t DROP v");
  Load(Schema("t", "id:integer"));
  Execute("ALTER TABLE t ADD v; UPDATE t SET v = 'mine'");
  Load(Schema("t", kIdAndV) + Rows({1}));
  EXPECT_EQ(Query("SELECT v, v_2 FROM t"), "mine|a");
}

TEST_F(TargetChanges, DroppingAnotherColumnDoesNotGiveAwayTheUsers) {
  Load(Schema("t", kIdAndV + " old:string") + Rows({1}));
  Load(Schema("t", kIdAndV));
  Execute("ALTER TABLE t DROP old; ALTER TABLE t ADD note; UPDATE t SET note = 'mine'");
  Load(Schema("t", kIdAndV + " note:string") + Record("t", "'id':1,'note':'new'"));
  EXPECT_EQ(Query("SELECT note, note_2 FROM t"), "mine|new");

  Execute("ALTER TABLE t ADD title; UPDATE t SET title = 'mine'");
  Load(Schema("t", kIdAndV));
  Execute("ALTER TABLE t DROP v");
  Load(Schema("t", "id:integer title:string") + Record("t", "'id':1,'title':'new'"));
  EXPECT_EQ(Query("SELECT title, title_2 FROM t"), "mine|new");
}

TEST_F(TargetChanges, ANumberedColumnThatIsDroppedIsNamedAfresh) {
  const std::string noted =
      Schema("t", "id:integer note:string") + Record("t", "'id':1,'note':'new'");
  Load(Schema("t", "id:integer") + Record("t", "'id':1"));
  Execute("ALTER TABLE t ADD note; UPDATE t SET note = 'mine'");
  Load(noted);
  Execute("ALTER TABLE t DROP note_2");
  EXPECT_THAT(Load(noted).err, HasSubstr("that column is note_2"));
  EXPECT_EQ(Query("SELECT * FROM t"), "1|mine|new");

  Execute("ALTER TABLE t DROP note_2; ALTER TABLE t RENAME note TO remark");
  Load(noted);
  EXPECT_EQ(Query("SELECT remark, note FROM t"), "mine|new");
}

TEST_F(TargetChanges, ADroppedColumnOfANumberedOrUndeclaredFieldWasNotRenamed) {
  Load(Schema("t", kIdAndV + " V:string") + Record("t", "'id':1,'extra':1"));
  Execute("ALTER TABLE t DROP V_2; ALTER TABLE t DROP extra; ALTER TABLE t ADD tag DEFAULT 'mine'");
  Load(Schema("t", kIdAndV + " V:string tag:string") + Record("t", "'id':1,'tag':'new'"));
  EXPECT_EQ(Query("SELECT tag, tag_2 FROM t"), "mine|new");
  EXPECT_EQ(Query("SELECT name FROM pragma_table_info('t')"), "id v tag V_2 tag_2");
}

TEST_F(TargetChanges, AColumnOfTheUsersIsNotTakenForARenamedOne) {
  Load(Schema("t", kIdAndV) + Rows({1}));
  Execute("ALTER TABLE t DROP v; ALTER TABLE t ADD title DEFAULT 'mine'");
  Load(Schema("t", "id:integer title:string") + Record("t", "'id':1,'title':'b'"));
  EXPECT_EQ(Query("SELECT title, title_2 FROM t"), "mine|b");
}

TEST_F(TargetChanges, ANewTypeAltersNoStoredValue) {
  Load(Schema("t", "id:integer a:string b:number c:integer") +
       Record("t", "'id':1,'a':'007','b':0.30000000000000004,'c':9007199254740993") +
       Schema("t", "id:string a:integer b:string c:number") + Record("t", "'id':'2','a':7"));
  EXPECT_EQ(
      Query("SELECT typeof(id), * FROM t"),
      "text|1|007|0.30000000000000004|9007199254740992|9007199254740993 text|2|7|NULL|NULL|NULL");
}

TEST_F(TargetChanges, ARetypedKeyStillFindsItsRow) {
  Sync("id:string v:string", "'id'", "'types':{'id':'char(3)'}", Record("t", "'id':'1'"));
  Sync(kIdAndV, "'id'", "'types':{'id':'int'}", Rows({1}));
  EXPECT_EQ(Query("SELECT typeof(id), v FROM t"), "integer|a");

  const auto keyed = [&](const std::string& type, const std::string& day) {
    Load(WholeRun(Hinted("d:string", "'d'", "'types':{'d':'" + type + "'}", "u") +
                  Record("u", "'d':'" + day + "'") + Report("done", 1, "", "u")));
    return Query("SELECT d, type FROM u, pragma_table_info('u')");
  };
  EXPECT_EQ(keyed("date", "2024-03-05"), "2024-03-05|DATE");
  EXPECT_EQ(keyed("datetime", "2024-03-05T00:00:00+00:00"), "2024-03-05 00:00:00|DATETIME");
  Execute("UPDATE u SET d = '2024-03-05 10:00:00.5'");
  EXPECT_EQ(keyed("timestamp(3)", "2024-03-05T10:00:00.500000+00:00"),
            "2024-03-05 10:00:00.500|DATETIME");
  EXPECT_EQ(keyed("date", "2024-03-05"), "2024-03-05|DATE");
  EXPECT_EQ(keyed("char(10)", "2024-03-05"), "2024-03-05|TEXT");
}

TEST_F(TargetChanges, ADateColumnAltersNoValue) {
  Sync(kIdAndV, "'id'", "'types':{'v':'char(3)'}", Rows({1}, "007"));
  Sync(kIdAndV + " w:string", "'id'", "'types':{'v':'date','w':'datetime'}",
       Record("t", "'id':2,'v':'2024-03-05','w':'1e3'"));
  EXPECT_EQ(Query("SELECT v, w FROM t"), "007|NULL 2024-03-05|1e3");
}

TEST_F(TargetChanges, TheUsersUniqueIndexOutlivesAChangeOfCollation) {
  Sync(kIdAndV, "'id'", "", Rows({1}, "a"));
  Execute("CREATE UNIQUE INDEX \"my (index\" ON t (v DESC, max(0, 1), v) WHERE (id > 0)");
  EXPECT_THAT(Sync(kIdAndV, "'id'", "'caseless':['v']", Rows({2}, "A")), Fails(0, "your index"));
  EXPECT_EQ(Query("SELECT id FROM t WHERE v = 'A' ORDER BY id"), "1 2");
  EXPECT_EQ(Query("SELECT desc, coll FROM pragma_index_xinfo('my (index') WHERE name = 'v'"),
            "1|BINARY 0|BINARY");
}

TEST_F(TargetChanges, OfRecordsWhoseKeysDifferInCaseTheLastWins) {
  const std::string fields = "id:string v:string";
  const std::string caseless = "'caseless':['id'],'caseless_key':['id'],";
  const auto row = [](const std::string& id, const std::string& v) {
    return Record("t", "'id':'" + id + "','v':'" + v + "'");
  };
  for (const std::string& covers : {kWholeTable, std::string("'covers':'range'")}) {
    std::filesystem::remove(file_);
    Sync(fields, "'id'", caseless + covers, row("a", "1") + row("b", "1") + row("c", "1"));
    EXPECT_THAT(Sync(fields, "'id'", caseless + covers,
                     row("A", "2") + row("a", "3") + row("b", "2") + row("B", "3") + row("C", "1")),
                Succeeds());
    EXPECT_EQ(Query("SELECT id, v FROM t ORDER BY id"), "a|3 B|3 C|1");
  }
}

TEST_F(TargetChanges, TheUsersCaselessIndexOnTheKeyJoinsNoRows) {
  Sync(kIdAndV, "'v'", "'caseless':['v']", Rows({1}, "I"));
  Execute("CREATE UNIQUE INDEX mine ON t (v)");
  EXPECT_THAT(Sync(kIdAndV, "'v'", "'caseless':['v']", Rows({2}, "i")), Fails(1, "UNIQUE"));
  EXPECT_EQ(Query("SELECT * FROM t"), "1|I");
}

TEST_F(TargetChanges, AKeyWithANewColumnAdoptsTheOldRows) {
  Sync(kIdAndV, "'id'", kEveryRow, Rows({1, 2}));
  const std::string fields = kIdAndV + " n:integer";
  EXPECT_THAT(Sync(fields, "'n'", kEveryRow,
                   Record("t", "'id':2,'v':'b','n':1") + Record("t", "'id':2,'v':'c','n':2")),
              Succeeds());
  EXPECT_EQ(Query("SELECT * FROM t ORDER BY n"), "1|a|NULL 2|b|1 2|c|2");
  Sync(fields, "'n'", kWholeTable, Record("t", "'id':2,'v':'b','n':1"));
  EXPECT_EQ(Query("SELECT * FROM t"), "2|b|1");
}

TEST_F(TargetChanges, ARespelledOrRenamedKeyDoublesNoRow) {
  Sync("id:number", "'id'", kEveryRow + ",'types':{'id':'decimal(6,2)'}", Record("t", "'id':1.50"));

  Sync("id:string v:string", "'id'", kEveryRow + ",'types':{'id':'char(6)'}",
       Record("t", "'id':'1.50','v':'a'"));
  EXPECT_EQ(Query("SELECT id FROM t UNION ALL SELECT id FROM t_displaced"), "1.50 1.5");
  EXPECT_THAT(
      Sync("code:string v:string", "'code'", kEveryRow, Record("t", "'code':'1.50','v':'b'")),
      Fails(0, "t.id is no longer sent"));
  EXPECT_EQ(Query("SELECT code, v FROM t"), "1.50|b");
}

TEST_F(TargetChanges, AKeyOnAColumnWithStaleValuesDoublesNoRow) {
  Sync(kIdAndV, "'id'", kEveryRow,
       Record("t", "'id':1") + Rows({2}, "stale") + Rows({3}, "archived"));
  Sync(kIdAndV, "'v'", kEveryRow, Rows({1}, "k1") + Rows({2}, "k2"));
  EXPECT_EQ(Query("SELECT * FROM t ORDER BY id"), "1|k1 2|k2 3|archived");
  Sync(kIdAndV, "", kEveryRow, Rows({1}, "k1") + Rows({2}, "k2"));
  Sync(kIdAndV, "'id'", kEveryRow, "");
  Sync(kIdAndV, "", kEveryRow, Rows({2}, "edited"));
  EXPECT_EQ(Query("SELECT * FROM t ORDER BY id"), "1|k1 2|edited 3|archived");
}

TEST_F(TargetChanges, AWiderTypeStillTellsRowsWithoutAKeyApart) {
  Sync(kIdAndV, "", kEveryRow + ",'types':{'id':'int','v':'char(1)'}", Rows({1, 2, 3}));
  Sync(kIdAndV, "", kEveryRow + ",'types':{'id':'bigint','v':'text'}", Rows({2, 3}));
  EXPECT_EQ(Query("SELECT id FROM t"), "1 2 3");
}

TEST_F(TargetChanges, TriggersSeePlainInsertsAndUpdates) {
  Sync(kIdAndV, "'id'", kWholeTable, Rows({1, 2}));
  Execute(
      "CREATE TABLE latest (id PRIMARY KEY, v); CREATE VIEW broken AS SELECT * FROM nowhere;"
      "CREATE TRIGGER a AFTER UPDATE ON t BEGIN REPLACE INTO latest VALUES (new.id, new.v); END;"
      "CREATE TRIGGER b BEFORE INSERT ON t BEGIN INSERT INTO latest VALUES (new.id, 'new'); END");
  EXPECT_THAT(Sync(kIdAndV, "'id'", kWholeTable, Rows({1}, "b") + Rows({1}, "c") + Rows({3, 3})),
              Fails(0, "1 inserted, 2 updated, 1 deleted, 1 unchanged"));
  EXPECT_EQ(Query("SELECT * FROM latest ORDER BY id"), "1|c 3|new");
  EXPECT_THAT(Sync("id:integer V:string", "'id'", "", ""), Succeeds());
}

TEST_F(TargetChanges, ANarrowerKeySetsAsideTheRowsThatCollide) {
  Sync(kIdAndV, "'id','v'", kEveryRow, Rows({1, 2}, "old") + Rows({1}, "new"));
  EXPECT_THAT(Sync(kIdAndV, "'id'", kEveryRow, Rows({1}, "new")), Fails(0, "t_displaced"));
  EXPECT_EQ(Query("SELECT * FROM t"), "1|new 2|old");
  EXPECT_EQ(Query("SELECT * FROM t_displaced"), "1|old");
}

TEST_F(TargetChanges, AReloadWithoutAKeyFillsTheNewColumnAndDoublesNothing) {
  Sync(kIdAndV, "", kEveryRow, Rows({1, 2, 2, 3}));
  Sync(kIdAndV + " n:integer", "", kEveryRow,
       Record("t", "'id':2,'v':'a','n':7") + Record("t", "'id':4,'v':'a','n':9") +
           Record("t", "'id':2,'v':'a','n':8") + Record("t", "'id':1,'v':'a','n':6"));
  EXPECT_EQ(Query("SELECT id, n FROM t"), "1|6 2|7 2|8 3|NULL 4|9");
}

TEST_F(TargetChanges, IndexesAndForeignKeysFollowTheSource) {
  const auto shape = [&] {
    return Query("SELECT name, \"unique\" FROM pragma_index_list('t') ORDER BY 1") + "; " +
           Query("SELECT \"from\", \"table\", \"to\" FROM pragma_foreign_key_list('t')");
  };
  Sync(kIdAndV, "'id'",
       "'indexes':[{'name':'by_v','columns':['v']}],"
       "'foreign_keys':[{'columns':['v'],'stream':'shop-p','references':['code']}]",
       Rows({1, 2}));
  EXPECT_EQ(shape(), "t.by_v|0; v|shop_p|code");
  EXPECT_EQ(Query("SELECT stat FROM sqlite_stat1 WHERE tbl = 't'"), "2 2");
  Execute("CREATE INDEX mine ON t (v)");
  const std::string other = "'indexes':[{'name':'both','columns':['v','id']}]";
  Sync(kIdAndV, "'id'", other, "");
  EXPECT_EQ(shape(), "mine|0 t.both|0; ");
  Configure("'indexes':false");
  Sync(kIdAndV, "'id'", other, "");
  EXPECT_EQ(shape(), "mine|0; ");
  EXPECT_EQ(Query("SELECT id FROM t ORDER BY 1"), "1 2");
}

class TargetTakeover : public TargetTest {
 protected:
  void MakeTheirs(const std::string& columns, const std::string& key, const std::string& rows) {
    Execute("CREATE TABLE t (" + columns + ", __loaded_at TIMESTAMP, PRIMARY KEY (" + key +
            ")); INSERT INTO t SELECT *, 'then' FROM (VALUES " + rows + ")");
  }
};

TEST_F(TargetTakeover, KeepsTheirNamesAndFlattening) {
  Execute(
      "CREATE TABLE shop_order_items (order_id BIGINT NOT NULL, http_server VARCHAR, user__id "
      "BIGINT,"
      "gr_e VARCHAR, ship_to__zip_code VARCHAR, ship_to__geo__lat FLOAT, cbaltorcd VARCHAR,"
      "__loaded_at TIMESTAMP, PRIMARY KEY (order_id));"
      "INSERT INTO shop_order_items (order_id, __loaded_at) VALUES (1, 'then'), (2, 'then')");
  const std::string lengthy = "customer_billing_address_line_two_override_reason_code_description";
  file_ = folder_ / "copy.sqlite";
  Load(Schema("shop-OrderItems",
              "orderID:integer HTTPServer:string user_ID:integer größe:string " + lengthy +
                  ":string shipTo:{'type':'object','properties':{'zipCode':{'type':'string'},"
                  "'geo':{'type':'object','properties':{'lat':{'type':'number'}}}}}",
              "'orderID'") +
       Record("shop-OrderItems", "'orderID':1,'HTTPServer':'h','user_ID':3,'größe':'M','" +
                                     lengthy +
                                     "':'c','shipTo':{'zipCode':'01067','geo':{'lat':51.05}}"));
  file_ = folder_ / "copy.db";
  EXPECT_THAT(
      Query("SELECT * FROM shop_order_items"),
      ::testing::MatchesRegex(
          R"(1\|h\|3\|M\|01067\|51.05\|c\|[-0-9]{10} [:0-9]{8}\.[0-9]{6} 2(\|NULL){6}\|then)"));
}

TEST_F(TargetTakeover, KeysKeepTheirSpelling) {
  const std::string fields =
      "d:{'type':'string','format':'date'} s:{'type':'string','format':'date-time'} "
      "h:{'type':'string','contentEncoding':'base16'} y:integer v:string";
  for (const char* spelling :
       {"'2024-03-05T00:00:00+00:00', '2024-03-05T10:00:00+00:00', '0AFF'",
        "'2024-03-05T00:00:00.000000Z', '2024-03-05T10:00:00.000000Z', '0AFF'",
        "'2024-03-05', '2024-03-05T10:00:00', '0aff'"}) {
    file_ = folder_ / (std::to_string(checkpoint_) + ".db");
    MakeTheirs("d VARCHAR, s VARCHAR, h VARCHAR, y VARCHAR, v VARCHAR", "d, h, s, y",
               std::string("(") + spelling + ", '2024', 'old')");
    const std::string key = "'2024-03-05','2024-03-05T10:00:00+00:00','0AFF',2024";
    EXPECT_THAT(
        Sync(fields, "'d','s','h','y'", "",
             Record(
                 "t",
                 "'d':'2024-03-05','s':'2024-03-05T10:00:00+00:00','h':'0AFF','y':2024,'v':'new'") +
                 Listed("'values':[" + key + "],'last':true")),
        Succeeds());
    EXPECT_EQ(Query("SELECT v FROM t"), "new") << spelling;
  }
}

TEST_F(TargetTakeover, LosesNoRowUnlessToldTo) {
  MakeTheirs("id BIGINT NOT NULL, v VARCHAR", "id", "(1, 'a'), (2, 'a')");
  Sync(kIdAndV, "'id'", kWholeTable, Rows({1}));
  EXPECT_EQ(Query("SELECT id, __loaded_at, _sdc_deleted_at NOTNULL FROM t"), "1|then|0 2|then|1");
  Configure("'hard_delete':true");
  Sync(kIdAndV, "'id'", "", Listed("'runs':[1,1],'last':true"));
  EXPECT_EQ(Query("SELECT id FROM t"), "1");
}

}  // namespace
}  // namespace singer::test
