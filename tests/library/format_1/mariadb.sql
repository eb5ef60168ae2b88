CREATE TABLE `thresher_articles` (
  `id` int(11) NOT NULL AUTO_INCREMENT,
  `url_id` bigint(20) NOT NULL,
  `url` text NOT NULL,
  `status` varchar(16) NOT NULL,
  `title` text DEFAULT NULL,
  `author` text DEFAULT NULL,
  `source` text DEFAULT NULL,
  `date` date DEFAULT NULL,
  `text` text NOT NULL,
  `categories` longtext CHARACTER SET utf8mb4 COLLATE utf8mb4_bin NOT NULL CHECK (json_valid(`categories`)),
  `corrected` longtext CHARACTER SET utf8mb4 COLLATE utf8mb4_bin NOT NULL CHECK (json_valid(`corrected`)),
  `original_digest` varchar(16) DEFAULT NULL,
  `original_changed` tinyint(1) NOT NULL,
  `published_at` datetime DEFAULT NULL,
  `updated_at` datetime NOT NULL,
  PRIMARY KEY (`id`),
  UNIQUE KEY `url_id` (`url_id`),
  KEY `ix_thresher_articles_updated_at` (`updated_at`),
  KEY `ix_thresher_articles_status` (`status`)
) ENGINE=InnoDB AUTO_INCREMENT=6 DEFAULT CHARSET=utf8mb3 COLLATE=utf8mb3_general_ci;
INSERT INTO `thresher_articles` VALUES (1,-52517264181830555,'http://port.example/published','published','港口吞吐量','李明',NULL,'2025-03-01','第一段\n第二段','{\"kind\": \"新闻\"}','[]','240c3dc29724c0aa',0,'2027-01-02 18:11:17','2027-01-02 18:11:17');
INSERT INTO `thresher_articles` VALUES (2,6329887243950086254,'http://port.example/corrected','published','港口吞吐量','李明',NULL,'2025-03-01','第一段\n改过的第二段','{\"kind\": \"政策\"}','[\"category:kind\", \"text\"]','240c3dc29724c0aa',0,'2027-01-02 18:11:17','2027-01-02 18:11:17');
INSERT INTO `thresher_articles` VALUES (3,7833788507404188866,'http://port.example/rejected','rejected','港口吞吐量','李明',NULL,'2025-03-01','第一段\n第二段','{\"kind\": \"新闻\"}','[]','240c3dc29724c0aa',0,NULL,'2027-01-02 18:11:17');
INSERT INTO `thresher_articles` VALUES (4,-8892398447583694906,'http://port.example/skipped','skipped','港口吞吐量','李明',NULL,'2025-03-01','第一段\n第二段','{\"kind\": \"新闻\"}','[]','240c3dc29724c0aa',0,NULL,'2027-01-02 18:11:17');
INSERT INTO `thresher_articles` VALUES (5,-6276827840799745138,'http://port.example/pending','pending','我的标题','李明',NULL,'2025-03-01','第一段\n第二段','{\"kind\": \"新闻\"}','[\"title\"]','240c3dc29724c0aa',0,NULL,'2027-01-02 18:11:17');
CREATE TABLE `thresher_choices` (
  `id` int(11) NOT NULL AUTO_INCREMENT,
  `url` text NOT NULL,
  `query` text NOT NULL,
  `chosen_at` datetime NOT NULL,
  PRIMARY KEY (`id`)
) ENGINE=InnoDB AUTO_INCREMENT=2 DEFAULT CHARSET=utf8mb3 COLLATE=utf8mb3_general_ci;
INSERT INTO `thresher_choices` VALUES (1,'http://port.example/chosen','冷链','2027-01-02 18:11:17');
CREATE TABLE `thresher_queries` (
  `query` varchar(100) NOT NULL,
  `searches` int(11) NOT NULL,
  `results` int(11) NOT NULL,
  `updated_at` datetime NOT NULL,
  PRIMARY KEY (`query`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb3 COLLATE=utf8mb3_general_ci;
INSERT INTO `thresher_queries` VALUES ('冷链',1,3,'2027-01-02 18:11:17');
CREATE TABLE `thresher_records` (
  `id` int(11) NOT NULL AUTO_INCREMENT,
  `kind` varchar(16) NOT NULL,
  `status` varchar(16) NOT NULL,
  `name` text DEFAULT NULL,
  `fields` longtext CHARACTER SET utf8mb4 COLLATE utf8mb4_bin NOT NULL CHECK (json_valid(`fields`)),
  `url` text NOT NULL,
  `merged_into` int(11) DEFAULT NULL,
  `original_changed` tinyint(1) NOT NULL,
  `updated_at` datetime NOT NULL,
  `own_fields` longtext CHARACTER SET utf8mb4 COLLATE utf8mb4_bin NOT NULL CHECK (json_valid(`own_fields`)),
  `url_id` bigint(20) NOT NULL,
  `page_digest` varchar(16) DEFAULT NULL,
  `company_key` varchar(16) DEFAULT NULL,
  `words` text NOT NULL,
  PRIMARY KEY (`id`),
  KEY `ix_thresher_records_url_id` (`url_id`),
  KEY `ix_thresher_records_company_key` (`company_key`),
  KEY `ix_thresher_records_status` (`status`),
  KEY `ix_thresher_records_merged_into` (`merged_into`),
  CONSTRAINT `thresher_records_ibfk_1` FOREIGN KEY (`merged_into`) REFERENCES `thresher_records` (`id`)
) ENGINE=InnoDB AUTO_INCREMENT=5 DEFAULT CHARSET=utf8mb3 COLLATE=utf8mb3_general_ci;
INSERT INTO `thresher_records` VALUES (1,'company','published','远澜航运','{\"序号\": \"1\", \"name\": \"远澜航运\"}','http://port.example/members',NULL,0,'2027-01-02 18:11:17','{\"序号\": \"1\", \"name\": \"远澜航运\"}',2656968209242854843,'defb52954cd6fa7d','29b7a05bc30388ad','1\n远澜航运');
INSERT INTO `thresher_records` VALUES (2,'company','published','恒通码头','{\"序号\": \"2; 3\", \"name\": \"恒通码头\"}','http://port.example/members',NULL,0,'2027-01-02 18:11:17','{\"序号\": \"2\", \"name\": \"恒通码头\"}',2656968209242854843,'defb52954cd6fa7d','5fe9cbf2f09fd2b5','2; 3\n恒通码头');
INSERT INTO `thresher_records` VALUES (3,'company','pending','恒通码头有限公司','{\"序号\": \"3\", \"name\": \"恒通码头有限公司\"}','http://port.example/members',2,0,'2027-01-02 18:11:17','{\"序号\": \"3\", \"name\": \"恒通码头有限公司\"}',2656968209242854843,'defb52954cd6fa7d','5fe9cbf2f09fd2b5','3\n恒通码头有限公司');
INSERT INTO `thresher_records` VALUES (4,'company','rejected','北港物流','{\"序号\": \"4\", \"name\": \"北港物流\"}','http://port.example/members',NULL,0,'2027-01-02 18:11:17','{\"序号\": \"4\", \"name\": \"北港物流\"}',2656968209242854843,'defb52954cd6fa7d','27ff30b703b47c51','4\n北港物流');
CREATE TABLE `thresher_version` (
  `version_num` varchar(32) NOT NULL,
  PRIMARY KEY (`version_num`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb3 COLLATE=utf8mb3_general_ci;
INSERT INTO `thresher_version` VALUES ('1');
CREATE VIEW thresher_published_articles AS SELECT id, url, title, author, source, date, text, categories, published_at, updated_at FROM thresher_articles WHERE status = 'published';
CREATE VIEW thresher_published_records AS SELECT id, kind, name, fields, url, updated_at FROM thresher_records WHERE status = 'published' AND merged_into IS NULL;
