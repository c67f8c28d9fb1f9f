import pytest
from hypothesis import given
from hypothesis import strategies as st

from memex_harness.text.impossible_dates import impossible_dates, reversed_lives
from memex_harness.text.quantities import quantities
from memex_harness.text.quantity_comparison import mismatches, respelt


@pytest.mark.parametrize(
    ("text", "value"),
    [
        *(
            (text, 1500)
            for text in ("1,500", "1 500", "fifteen hundred", "one thousand five hundred", "一千五百", "一千五")
        ),
        *((text, 15_000) for text in ("1.5万", "一万五千", "一点五万", "15 thousand", "$15k", "1万5千")),
        ("6．5", 6.5),
        ("六点五", 6.5),
        ("six and a half", 6.5),
        ("two and a half million", 2_500_000),
        ("half a million", 500_000),
        ("twenty-one thousand seven hundred and sixty-two", 21_762),
        ("the twenty-first", 21),
        ("eighteen sixty-six", 1866),
        ("a dozen", 12),
        ("一九一一年", 1911),
        ("二〇二六年", 2026),
        ("一百零五", 105),
        ("二十多万", 200_000),
        ("三万亿", 3e12),
        ("5千米", 5),
        ("百分之七十", 70),
        ("伍仟叁佰圆", 5300),
        ("13万2", 132_000),
        ("八二年", 82),
        ("十万千米", 100_000),
        ("十四千米", 14),
        ("l922", 1922),
        ("19O5年", 1905),
        ("三干多人", 3000),
    ],
)
def test_spellings(text, value):
    (quantity,) = quantities(text)
    assert value in quantity.values


def test_neighbouring_numbers_stay_apart():
    found = quantities("between two hundred and three hundred men in 1911, 1912")
    assert [quantity.values[0] for quantity in found] == [200, 300, 1911, 1912]


@pytest.mark.parametrize(
    ("claim", "passage"),
    [
        ("It carried 1,500 tons.", "It carried fifteen hundred tons."),
        ("It carried about 1,400 tons.", "It carried 1,356.48 tons."),
        ("It took 35 seconds.", "It took 35.6 seconds."),
        ("It lies 160 km away.", "It lies 100 miles away."),
        ("It sank in the nineteenth century.", "It sank in 1874."),
        ("Some 50% died.", "Half of them died."),
        ("The two men were among the first to cross, one of them twice.", "Hale and Thorne crossed."),
        ("Pottery came in about 3500 BC.", "Pottery came in the fourth millennium BC."),
        ("重要作物有十二种。", "重要作物只有十几种。"),
        ("人口降至8.4万。", "人口减少到84000人。"),
        ("有25%的人死去。", "四分之一的人死去。"),
        ("距今约5万至10万年。", "距今5到10万年。"),
        ("约5000年前出现了文字。", "公元前3000年出现了文字。"),
        ("这一点十分重要，千万不能忽视，三方都同意。", "这很重要。"),
        ("It opened on 1871-03-12.", "It opened on 12 March 1871."),
        ("它于1871年3月12日开业。", "It opened on March 12, 1871."),
        ("The battle came on the 22nd.", "The battle was on the 22nd of August."),
        ("It sank on 12 June.", "It sank on the 12th."),
        ("April May ran the bakery.", "She ran the bakery in March."),
        ("The voyage took 48 hours.", "The voyage took two days."),
        ("It lost 300 men and 12 ships.", "It lost 12 ships and 300 men."),
        ("损失了300名水手。", "水手损失300人，另有12名军官。"),
        ("It fell to -30° that night.", "It fell to 30 degrees below zero that night."),
        ("队伍万众一心。", "大家很团结。"),
        ("他于1931年11月13日到港。", "那是l931年11月l3日，他到了港口。"),
        ("The siege ran 1914–18.", "The siege ran from 1914 to 1918."),
        ("The siege ended in 1918.", "The siege of 1914-18 was long."),
        ("It took 14 days, and then 30 minutes.", "It took a fortnight, and then half an hour."),
        ("The KX4410 pump failed twice.", "The pump, a PB300, failed twice."),
        ("It stood for 200 years.", "It stood for two centuries."),
        ("远洋二号加速器建成了。", "耗资三百亿的加速器建成了。"),
    ],
)
def test_numbers_that_agree(claim, passage):
    assert list(mismatches(claim, passage)) == []


@pytest.mark.parametrize(
    ("claim", "passage", "stated", "given"),
    [
        ("The ferry carried 340 passengers a day.", "It carried 240 passengers a day.", "340", "240"),
        ("The ferry carried 243 passengers a day.", "It carried about 240 passengers a day.", "243", "240"),
        ("The bridge has six stone arches.", "It is a bridge with five stone arches.", "six", "five"),
        ("The ferry was built in 1870 by Thorne.", "The ferry was built in 1874 by Thorne.", "1870", "1874"),
        ("They closed an $81M seed round.", "They closed a $42M seed round at $180M valuation.", "81M", "42M"),
        ("渡船每天运送三百名乘客。", "渡船每天运送240名乘客过河。", "三百", "240"),
        ("圆盘直径65英寸。", "圆盘直径6．5英寸。", "65", "6．5"),
        ("惠特尼生于1765年。", "1942年，政府制定了新计划。", "1765", None),
        ("The town had 1,500 souls.", "The town was small.", "1,500", None),
        ("The toll rose by 50%.", "On behalf of the parish, the toll rose by 10%.", "50", "10"),
        ("Divers discover 100 barrels.", "Divers discover 119 barrels.", "100", "119"),
        ("The causeway runs for 12 km.", "The causeway runs for 12 miles.", "12", "12"),
        ("The oven cost $400.", "The oven cost €400.", "400", "400"),
        ("The frost fell to 30° that night.", "The frost fell to -30° that night.", "30", "30"),
        ("The harbour lost 300 ships.", "The harbour lost 12 ships and 300 men.", "300", "12"),
        ("港口损失了300艘。", "港口损失了12艘，死了300人。", "300", "12"),
        ("On 12 June 1871 it got a bakery.", "A bakery opened on 12 March 1871.", "12 June 1871", "12 March 1871"),
        ("Fennick got a bakery in March 1872.", "A bakery opened in March 1871.", "March 1872", "March 1871"),
        ("Fennick got a bakery on 12 March 1872.", "One opened on 12 March.", "1872", None),
        ("It was renamed in 1874.", "1871-03-20: A new name.", "1874", None),
        ("飞船驶向KX4410恒星补充燃料。", "飞船驶向KX4401恒星补充燃料。", "KX4410", "KX4401"),
        ("Much happened up north: on the 19th they made port.", "On the 15th they landed.", "19th", None),
        ("船上有12门炮。", "船上有第15门炮。", "12", None),
        ("The 41st parallel crosses the lake.", "The 43rd parallel crosses the lake.", "41st", "43rd"),
        ("She left eleven years earlier.", "It was twenty years before that the aunt went.", "eleven", None),
        ("The bakery opened in June.", "The bakery opened in March near the Market.", "June", "March"),
    ],
)
def test_numbers_that_do_not(claim, passage, stated, given):
    (found,) = mismatches(claim, passage)
    assert (found.stated.written, found.given and found.given.written) == (stated, given)


def test_equal_numbers_are_shown_with_what_tells_them_apart():
    (found,) = mismatches("The causeway runs for 12 km.", "The causeway runs for 12 miles.")
    assert found.wordings == ("12 km", "12 miles")


@pytest.mark.parametrize(
    ("text", "is_possible"),
    [
        ("on 31 April 1859", False),
        ("February 29, 1901", False),
        ("the 48th of March", False),
        ("1911年13月2日", False),
        ("四月三十二日", False),
        ("2026-02-30", False),
        ("February 29, 1904", True),
        ("In May 45 ships sailed, and they may 40 times return.", True),
        ("二月三十日", True),
        ("in March 1859", True),
    ],
)
def test_days(text, is_possible):
    assert any(impossible_dates(text)) != is_possible


@pytest.mark.parametrize(
    ("text", "is_reversed"),
    [
        ("Edwin Thorne (1825–1765) built it.", True),
        ("He was born in 1825 and died in 1765.", True),
        ("他生于1825年，卒于1765年。", True),
        ("Edwin Thorne (1765–1825) built it.", False),
        ("王朝（公元前1600—1046年）", False),
        ("The dynasty (1600–1046) ruled before 1000 BC.", False),
    ],
)
def test_lives(text, is_reversed):
    assert any(reversed_lives(text)) == is_reversed


NUMBER_PIECES = [
    *"0159一二两十百千万亿零点半月日年,. -$^⁶⁻½xevm/_≤第成",
    "one ",
    "twenty ",
    "hundred ",
    " and ",
    "a half ",
    "分之",
    "May ",
    "th",
]


@given(*[st.lists(st.sampled_from(NUMBER_PIECES), max_size=25).map("".join)] * 2)
def test_any_text_gives_its_own_numbers(text, other):
    assert list(mismatches(text, text)) == []
    assert all(found.stated.written in text for found in mismatches(text, other))
    assert all(start < end for start, end in impossible_dates(text))


@pytest.mark.parametrize(
    ("claim", "passage"),
    [
        ("The price rose by 100%.", "The price doubled."),
        ("See 00-inbox/2018-kilns.pdf, or 10.1234/kiln.2025.17 online.", "Kilns were fired in 2019."),
        ("The train left at 11.26 that night.", "It left at 11:26."),
        ("The job runs with a timeout of 300s.", "--timeout 300 --min-workers 1"),
        ("The probe waits 30 seconds between tries.", "The probe waits 30000 between tries."),
        ("The rate is 5e-4 and F1 is 98.64%.", r"The rate is $5 \cdot 1 0 ^ { - 4 }$ and F1 is $9 8 . 6 4 \%$."),
        ("The standard was approved in 2031.6.", "标准于 2031 年 6 月批准。"),
        ("Boards of the ZK7 family have many ports.", "Boards of the ZK743 family have many ports."),
        ("The paper is at https://example.org/abs/2403.01234/v2 now.", "The paper is out now."),
        ("The crossing took 90 minutes.", "The crossing took an hour and a half."),
        ("Two thirds of the crop was lost.", "68% of the crop was lost."),
        ("It carried more than a thousand passengers.", "It carried 1,480 passengers."),
        ("The bank lent 1.2 million euros.", "The bank lent 1.200.000 euros."),
        ("他在岛上住了30个月。", "他在岛上住了两年半。"),
        ("他漂泊了50年。", "他漂泊了半个世纪。"),
        ("终年53岁。", "年五十有三。"),
        ("The ferry carried 23,415 passengers.", "The ferry carried 23.415 passengers."),
        ("The pond was 2.75 metres deep.", "The pond was 2,75 metres deep."),
        ("The bridge cost 1,234,567.50 euros.", "The bridge cost 1.234.567,50 euros."),
        ("The fund holds 100,000 shares.", "The fund holds 1,00,000 shares."),
        ("The batch holds 10,000 rows.", "The batch holds 10_000 rows."),
        ("The gap is 0.5 mm wide.", "The gap is .5 mm wide."),
        ("The tank holds 1,000,000 litres.", "The tank holds 10⁶ litres."),
        ("The tank holds 3 billion litres.", "The tank holds 3 × 10^9 litres."),
        ("The learning rate is 0.0003.", "The learning rate is 3e-4."),
        ("The dose was 0.002 g.", "The dose was 2×10⁻³ g."),
        ("The table has 65,536 slots.", "The table has 2^16 slots."),
        ("The mill opened in 1911.", "The mill opened in 1911¹² with one wheel."),
        ("The lake covers 12 square kilometres.", "The lake covers 12 km²."),
        ("The rope was 2.5 inches thick.", "The rope was 2½ inches thick."),
        ("Each pod gets 4GB of memory.", "Each pod gets 4 GiB of memory."),
        ("Each pod gets 4 GB of memory.", "Each pod gets 4096 MB of memory."),
        ("Each pod gets 512 MB of memory.", "Each pod gets 512Mi of memory."),
        ("The window holds 128K tokens.", "The window holds 131,072 tokens."),
        ("The window holds 1M tokens.", "The window holds 1 million tokens."),
        ("The probe waits 30 seconds.", "The probe waits 30s."),
        ("The probe waits 5 minutes.", "The probe waits 5m."),
        ("The probe waits 2 seconds.", "The probe waits 2000 ms."),
        ("Logs are kept for 7 days.", "Logs are kept for 7d."),
        ("Logs are kept for 3 days.", "Logs are kept for 3d."),
        ("The model reached 95% accuracy.", "The model reached an accuracy of 0.95."),
        ("Sales rose by 12 percent.", "Sales rose by 12 %."),
        ("The kiln sells to 30+ farms.", "The kiln sells to 35 farms."),
        ("Moisture must be at most 12%.", "Moisture must be ≤ 12%."),
        ("The loan was $5-10 million.", "The loan was between $5 million and $10 million."),
        ("The firm was sold for $1.2B.", "The firm was sold for 1.2 billion dollars."),
        ("The firm was sold for USD 40 million.", "The firm was sold for $40M."),
        ("公司以12亿美元售出。", "The firm was sold for $1.2 billion."),
        ("全市有350万人。", "The city has 3.5 million people."),
        ("The city has 120 million trees.", "全市有1亿2000万棵树。"),
        ("基金还有1600多万美元。", "基金还有 1600 多万美元。"),
        ("石灰窑于2013年2月28日熄火。", "石灰窑于 2013 年 2 月 28 日熄火。"),
        ("石灰窑于2013年2月28日熄火。", "石灰窑于二〇一三年二月二十八日熄火。"),
        ("The kiln closed on 28 February 2013.", "The kiln closed on 28/02/2013."),
        ("The kiln closed on Apr. 3, 2013.", "The kiln closed on 2013.04.03."),
        ("The kiln closed on April 3, 2013.", "The kiln closed on 4/3/2013."),
        ("The kiln closed on 3 Sept. 2013.", "Closed: 2013-09-03T10:15:00Z"),
        ("The fair ran from 12 to 14 March.", "The fair ran March 12-14."),
        ("It needs Python 3.9.", "It needs Python 3.9.2."),
        ("It came with v2.0.", "It came with version 2."),
        ("It came with version 1.7.0.", "It came with v1.7.0."),
        ("The model is gpt-4.", "The model is GPT 4."),
        ("The grid is 40x40 cells.", "The grid is 40 × 40 cells."),
        ("Water boils at 100°C.", "Water boils at 212 °F."),
        ("时延为20毫秒。", "The delay is 20ms."),
        ("课程为期20周。", "This 20‑week course is free."),
        ("到2019，20个村通了电。", "2019年有20个村通了电。"),
        ("利率上调了2个百分点。", "利率上调了两个百分点。"),
        ("村里有三四十户人家。", "村里有40户人家。"),
        (
            "The winter toll for a skiff was 25 crowns.",
            "| Craft | Summer | Winter |\n| Barge | 45 crowns | 60 crowns |\n| Skiff | 15 crowns | 25 crowns |",
        ),
    ],
)
def test_a_number_that_is_put_another_way_agrees(claim, passage):
    assert list(mismatches(claim, passage)) == []


@pytest.mark.parametrize(
    ("claim", "passage", "wordings"),
    [
        (
            "More than 200 pilgrims came.",
            "Fewer than 200 pilgrims came.",
            ("More than 200 pilgrims", "Fewer than 200 pilgrims"),
        ),
        ("It carried over 1,000 passengers.", "It carried 950 passengers.", ("1,000", "950")),
        (
            "Fever killed one third of the garrison.",
            "Fever killed two thirds of the garrison.",
            ("one third", "two thirds"),
        ),
        ("全县的收成减了七成。", "全县的收成减了三成。", ("七成", "三成")),
        ("将军率兵五千渡河。", "将军率兵三千渡河。", ("五千", "三千")),
    ],
)
def test_a_limit_or_a_fraction_is_checked_like_any_number(claim, passage, wordings):
    (found,) = mismatches(claim, passage)
    assert (found.wordings, found.is_sure) == (wordings, True)


@pytest.mark.parametrize(
    ("claim", "passage"),
    [
        ("The ship lay in 180 feet of water off the cape.", "The ship lay in 30 fathoms of water off the cape."),
        ("The fleet set out and lost 3 ships.", "The fleet set out with 42 ships and returned with 39 ships."),
        ("1900年，县里办起了新式学堂。", "光绪二十六年，县里办起了新式学堂。"),
        ("The toll rose from 6 pence to 4 pence.", "The toll rose from 4 pence to 6 pence."),
        ("李将军率兵三千守西门。", "王将军率兵三千守东门，李将军率兵八百守西门。"),
        ("It ran for 37 years.", "Built in 1874, it stopped in 1911."),
        ("It closed in 1911.", "Built in 1874, it ran for 37 years."),
        ("The 41st parallel crosses the lake.", "It crosses the lake."),
        ("The bell rang at 10:30, as step 4 asks.", "The bell rang at half past ten."),
        ("Her aunt had called there eleven years earlier.", "Her aunt had once called there."),
        ("三十年过去，他们都老了。", "他们都老了。"),
        ("The harvest fell by 25%.", "The harvest fell from 800 sacks to 600 sacks."),
        ("Pigs were kept by 75% of households.", "Pigs were kept by three out of four households."),
        ("The mill employed 28 people.", "The mill employed 14 men, 9 women and 5 children."),
        ("1937年，学校迁到山里。", "民国二十六年，学校迁到山里。"),
        ("布匹降价20%出售。", "布匹打八折出售。"),
        (
            "The whole fund grew by 20% a year after fees were paid.",
            "The whole fund grew by 15% a year after fees were paid. Rivals lost 20% at once.",
        ),
        (
            "The toll for a skiff was 45 crowns.",
            "| Craft | Toll |\n|---|---|\n| Barge | 45 crowns |\n| Skiff | 15 crowns |",
        ),
        (
            "The winter toll for a skiff was 15 crowns.",
            "| Craft | Summer | Winter |\n| Barge | 45 crowns | 60 crowns |\n| Skiff | 15 crowns | 25 crowns |",
        ),
        ("小船的过闸费是45元。", "| 船型 | 过闸费 |\n| 驳船 | 45元 |\n| 小船 | 15元 |"),
        ("The Basic plan costs 40 dollars.", "The Basic plan costs 10 dollars, and the Premium plan costs 40 dollars."),
        ("The kiln sells to over 100 farms.", "The kiln sells to 500 farms."),
        ("Frost cut the harvest by at least 70%.", "The cold spring left 85% of the trees bare."),
        ("霜冻使收成减少了70%以上。", "那年春寒，85%的果树没有挂果。"),
        ("The kiln sells to 4 farms.", "The kiln sells to these farms:\nAshby\nBirk\nColdwell\nDale"),
        (
            "Der Turm ist 112 Meter hoch und steht auf dem Hügel.",
            "Der Turm ist hundertzwölf Meter hoch und steht auf dem Hügel.",
        ),
        ("그 도시에는 30,000명이 살고 있다.", "그 도시에는 3만 명이 살고 있다."),
    ],
)
def test_a_number_that_may_be_worked_out_or_converted_or_have_another_role_is_a_doubt(claim, passage):
    assert {found.is_sure for found in mismatches(claim, passage)} == {False}


def test_another_persons_number_is_not_offered_in_its_place():
    claim = "Captain Mora led 600 soldiers up the pass."
    (others,) = mismatches(claim, "Captain Ruiz led 168 soldiers up the pass.")
    (own,) = mismatches(claim, "Captain Mora led 168 soldiers up the pass.")
    assert (others.given, others.is_sure, own.given.written) == (None, True, "168")


@pytest.mark.parametrize(
    ("lead", "is_hedged"),
    [("纽约", False), ("村子附近", False), ("船上有", False), ("城北约", True), ("大约", True), ("接近", True)],
)
def test_the_last_character_of_a_place_is_no_hedge(lead, is_hedged):
    assert bool(list(mismatches(f"{lead}200户人家靠打鱼为生。", f"{lead}238户人家靠打鱼为生。"))) != is_hedged


@pytest.mark.parametrize(
    ("told", "reordered"),
    [
        ("The mill was built in {} and burned down in {}.", "The mill burned down in 1871, and was built in 1848."),
        ("书院建于{}年，毁于{}年的一场大火。", "书院1871年毁于大火，1848年始建。"),
    ],
)
def test_two_years_that_changed_places_are_a_doubt(told, reordered):
    passage = told.format(1848, 1871)
    assert {found.is_sure for found in mismatches(told.format(1871, 1848), passage)} == {False}
    assert not list(mismatches(reordered, passage))


@pytest.mark.parametrize(
    ("claim", "passage", "expected"),
    [
        ("It weighed 3 pounds 4 ounces.", "The crate weighed 3 lb. 4 oz. at the quay.", "It weighed 3 lb 4 oz."),
        ("水渠全长30千米。", "这条水渠全长30公里。", "水渠全长30公里。"),
        ("It runs for 12 km.", "It runs for 12 miles.", "It runs for 12 km."),
    ],
)
def test_another_spelling_of_a_unit_is_no_missing_word(claim, passage, expected):
    assert respelt(claim, passage) == expected


@pytest.mark.parametrize(
    ("claim", "passage"),
    [
        ("The server listens on port 8000 by default.", "The server listens on port 8080 by default."),
        ("Frames follow RFC 6500 in every detail.", "Frames follow RFC 6455 in every detail."),
        ("The plugin needs Python 3.1 or later to run.", "The plugin needs Python 3.10 or later to run."),
        ("The plugin needs Runtime 17.0 to run well.", "The plugin needs Runtime 17.3 to run well."),
        ("Paging was added in v1.9.0 of the client.", "Paging was added in v1.7.0 of the client."),
        ("Paging was added in release 1.7.2 of the client.", "Paging was added in release 1.7.0 of the client."),
        (
            "The gateway answers at 10.0.0.2 on the inner network.",
            "The gateway answers at 10.0.0.1 on the inner network.",
        ),
        (
            "Tokens are signed with SHA-512 before they are sent.",
            "Tokens are signed with SHA-256 before they are sent.",
        ),
        ("The board takes DDR5 memory modules only.", "The board takes DDR4 memory modules only."),
        ("The mill has 20 wheels in all.", "The mill has 21 wheels in all."),
        ("Each pod gets 4 MB of memory.", "Each pod gets 4 GB of memory."),
        ("Each pod gets 8GB of memory.", "Each pod gets 4 GiB of memory."),
        ("The cache holds 2048 entries at most.", "The cache holds 4096 entries at most."),
        ("Spent ash is kept for 30 days.", "Spent ash is kept for 30 minutes."),
        ("The probe waits 30 ms between tries.", "The probe waits 30 seconds between tries."),
        ("The tablet holds 5 g of iron.", "The tablet holds 5 mg of iron."),
        ("The oven runs at 200°F all day.", "The oven runs at 200°C all day."),
        (
            "Seed kept well when moisture was ≥ 12% in the store.",
            "Seed kept well when moisture was ≤ 12% in the store.",
        ),
        ("The effect held with p > 0.05 in both trials.", "The effect held with p < 0.05 in both trials."),
        ("A batch holds at least 50 rows of data.", "A batch holds no more than 50 rows of data."),
        ("种子含水量不低于12%时可以久存。", "种子含水量不超过12%时可以久存。"),
        ("Jobs may run for up to 30 minutes each.", "Jobs may run for up to 15 minutes each."),
        ("The kiln sells to 40+ farms in the valley.", "The kiln sells to 35 farms in the valley."),
        ("The fund returned +5% over the year.", "The fund returned -5% over the year."),
        ("The firm was sold for $1.2 million last spring.", "The firm was sold for $1.2 billion last spring."),
        ("The firm was sold for $12M last spring.", "The firm was sold for $12B last spring."),
        ("公司去年卖出12万台设备。", "公司去年卖出12亿台设备。"),
        ("The tank holds 100,000 litres of rain.", "The tank holds 10⁶ litres of rain."),
        ("The tank holds 106 litres of rain.", "The tank holds 10⁶ litres of rain."),
        ("The pond was 27.5 metres deep after dredging.", "The pond was 2,75 metres deep after dredging."),
        ("The pond was 75 metres deep after dredging.", "The pond was 2,75 metres deep after dredging."),
        ("A firing takes 3-6 hours in summer.", "A firing takes 3-5 hours in summer."),
        ("石灰窑于2013年3月28日熄火。", "石灰窑于 2013 年 2 月 28 日熄火。"),
        ("The kiln closed on 27 February 2013.", "The kiln closed on 28/02/2013."),
        ("我们当年有五笔规模不小的投资。", "我们当年有三笔规模不小的投资。"),
        ("合伙协议第十二条规定了利润的分配。", "合伙协议第九条规定了利润的分配。"),
        ("The store has six storage modes for its files.", "The store has five storage modes for its files."),
        (
            "Der alte Turm ist 140 Meter hoch und steht auf dem Hügel.",
            "Der alte Turm ist 112 Meter hoch und steht auf dem Hügel.",
        ),
        ("그 도시에는 모두 500명이 살고 있다.", "그 도시에는 모두 300명이 살고 있다."),
    ],
)
def test_a_changed_number_is_proven_wrong(claim, passage):
    found = next(mismatches(claim, passage))
    assert found.is_sure and found.given
    assert len(set(found.wordings)) == 2


def test_a_limit_that_a_negation_turns_round_is_no_fault():
    claim, passage = "A view comes from no more than five shares.", "A view never comes from more than five shares."
    assert not any(found.is_sure for found in mismatches(claim, passage))
