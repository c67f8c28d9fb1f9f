"""What became of a sentence that names no place."""

AT = "{fault}原文见 {where}。"
NOT_TRACED = "没有找到完整支持这句话的{place}；最接近的是 {where}。"
NOT_FOUND = "没有找到与这句话相关的{place}。"
