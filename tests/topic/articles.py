"""Seeded articles on a few subjects. As in real ones, most words are general and keywords are few."""

from random import Random

KEYWORDS = {"港口": 1.0, "码头": 1.0, "集装箱": 0.8, "航运": 0.8}
WORDS = {
    "ports": "泊位 吞吐量 船舶 装卸 航道 堆场 货轮 引航 锚地 班轮 散货 理货 海关 岸线 疏浚 舱位",
    "cruises": "邮轮 游客 旅行社 观光 度假 客房 餐厅 签证 导游 景点 泳池 免税店 船票 甲板 海岛 套餐",
    "sports": "比赛 球队 冠军 教练 决赛 进球 联赛 球员 裁判 主场 金牌 选手 球迷 积分 赛季 点球",
    "medicine": "医院 患者 医生 治疗 药物 手术 症状 疫苗 门诊 护士 血压 诊断 感染 病房 处方 康复",
}
GENERAL = (
    "发展 工作 建设 问题 国家 地区 管理 提高 加强 重要 组织 社会 活动 服务 水平 时间 计划 实现 继续 城市 要求 过程"
)


def text(subject, random, keywords=0):
    words = random.choices(WORDS[subject].split(), k=45) + random.choices(GENERAL.split(), k=105)
    words += random.choices(list(KEYWORDS), k=keywords)
    random.shuffle(words)
    return "，".join(words) + "。"


def texts(subject, count, keywords=0, seed=0):
    random = Random(f"{subject}{keywords}{seed}")
    return [text(subject, random, keywords) for _ in range(count)]
