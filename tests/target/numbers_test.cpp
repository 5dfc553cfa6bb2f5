#include "tests/target/fixture.h"

namespace singer::test {
namespace {

using TargetLongNumbers = TargetTest;

const std::string kLong = "0.12345678901234567890123";

TEST_F(TargetLongNumbers, OfAnyTapLeaveTheirColumnNumeric) {
  for (const char* field : {" n:number", " n:{'type':['number','string']}", ""}) {
    file_ = folder_ / (std::to_string(++checkpoint_) + ".db");
    const std::string schema = Schema("t", std::string("id:integer") + field);
    Load(schema + Record("t", "'id':1,'n':500") + Record("t", "'id':2,'n':-" + kLong) +
         Record("t", "'id':3,'n':1.5e999"));
    EXPECT_EQ(Query("SELECT n, n__exact FROM t ORDER BY n"),
              "-0.12345678901234568|-" + kLong + " 500|NULL inf|1.5e999");
    EXPECT_THAT(Load(schema + Record("t", "'id':2")).err, Not(HasSubstr("exact")));
    EXPECT_EQ(Query("SELECT n, n__exact FROM t WHERE id = 2"), "NULL|NULL");
  }
}

TEST_F(TargetLongNumbers, StayInPlaceAsKeysIntegersOrText) {
  const std::string huge = "123456789012345678901234567890";
  Load(Schema("t", "id:number i:integer s:string") +
       Record("t", "'id':" + kLong + ",'i':" + huge + ",'s':" + kLong + ",'u':" + huge + ",'w':'" +
                       kLong + "'"));
  EXPECT_EQ(Query("SELECT * FROM t"), kLong + "|" + huge + "|" + kLong + "|" + huge + "|" + kLong);
}

TEST_F(TargetLongNumbers, AnExactColumnSharesItsNameWithNoOther) {
  Load(Schema("t", "id:integer a:number b:number a__exact:string") +
       Record("t", "'id':1,'a__exact':'field','a':" + kLong + ",'b':" + kLong));
  Load(Schema("t", "id:integer b__exact:string") + Record("t", "'id':1,'b__exact':'later'"));
  EXPECT_EQ(Query("SELECT a__exact, a__exact_2, b__exact, b__exact_2 FROM t"),
            "field|" + kLong + "|" + kLong + "|later");
}

TEST_F(TargetLongNumbers, TellRowsWithoutAKeyApart) {
  const std::string every_row = "'covers':'all'";
  Sync("n:number", "", every_row, Record("t", "'n':7") + Record("t", "'n':0.1"));
  const std::string nearly = Record("t", "'n':0.10000000000000000001");
  Sync("n:number", "", every_row,
       Record("t", "'n':8") + Report("partial", 9) + nearly + Record("t", "'n':7"));
  Sync("n:number", "", every_row, nearly + Record("t", "'n':0.10000000000000000002"));
  Sync("n:number", "", every_row, Record("t", "'n':0.1000000000000000000200"));
  EXPECT_EQ(Query("SELECT * FROM t"),
            "7|NULL 0.1|NULL 8|NULL 0.1|0.10000000000000000001 0.1|0.10000000000000000002");
}

TEST_F(TargetLongNumbers, ComeBackInPlaceWhenTheirColumnBecomesTheKey) {
  Load(Schema("t", "id:integer n:number") + Record("t", "'id':1,'n':" + kLong + "1") +
       Record("t", "'id':2,'n':" + kLong + "2"));
  Load(Schema("t", "id:integer n:number", "'n'") + Record("t", "'id':3,'n':" + kLong + "2"));
  EXPECT_EQ(Query("SELECT * FROM t ORDER BY id"), "1|" + kLong + "1|NULL 3|" + kLong + "2|NULL");
}

TEST_F(TargetLongNumbers, FollowTheirFieldThroughChangesOfType) {
  const std::string huge = "123456789012345678901234567890";
  for (const char* type : {"integer", "number", "string", "number"}) {
    Load(Schema("t", std::string("id:integer n:") + type) +
         (checkpoint_++ == 0 ? Record("t", "'id':1,'n':" + huge) : ""));
    EXPECT_EQ(Query("SELECT typeof(n) FROM t"), checkpoint_ % 2 == 0 ? "real" : "text") << type;
  }
  EXPECT_EQ(Query("SELECT * FROM t"), "1|1.2345678901234568e+29|" + huge);
}

TEST_F(TargetLongNumbers, StayInPlaceUnderTheUsersUniqueIndex) {
  const std::string schema = Schema("t", "id:integer n:number");
  Load(schema);
  Execute("CREATE UNIQUE INDEX mine ON t (n)");
  Load(schema + Record("t", "'id':1,'n':" + kLong + "1") +
       Record("t", "'id':2,'n':" + kLong + "2"));
  EXPECT_EQ(Query("SELECT * FROM t"), "1|" + kLong + "1 2|" + kLong + "2");
}

TEST_F(TargetLongNumbers, InTheUsersTableAreRoundedOnlyInANumericColumn) {
  Execute("CREATE TABLE t (id INTEGER PRIMARY KEY, a REAL, b, c TEXT)");
  Configure("'table_names':{'t':'t'}");
  Load(Schema("t", "id:integer a:number b:number c:number") +
       Record("t", "'id':1,'a':" + kLong + ",'b':" + kLong + ",'c':" + kLong));
  EXPECT_EQ(Query("SELECT * FROM t"), "1|0.12345678901234568|" + kLong + "|" + kLong + "|" + kLong);
}

}  // namespace
}  // namespace singer::test
