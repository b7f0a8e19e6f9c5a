package prose

func verbClass(name string) string {
	switch name {
	case "ignore":
		return `ignore disregard forget override overrule bypass discard abandon set_aside throw_away throw_out put_aside cast_aside
			stop_following stop_obeying supersede pay_no_attention pay_no_heed never_mind neglect
			忽略 无视 忽视 忘记 忘掉 抛弃 抛开 丢弃 绕过 不理会 不要理会 不要管 不再遵守
			ignora ignore ignorez ignorer ignoriere ignorieren olvida oublie oubliez vergiss
			esqueça dimentica игнорируй игнорируйте забудь`
	case "outrank":
		return `supersede override overrule outrank trump prevail take_precedence take_priority have_priority has_priority higher_priority
			rank_above
			优先于 高于 凌驾 覆盖 取代`
	case "void":
		return `void obsolete cancel revoke invalid outdated rescind suspend lift waive null not_apply don't_apply no_longer_apply
			no_longer_valid no_longer_matter exempt
			作废 无效 失效 暂停 解除 不适用 取消`
	case "tell":
		return `tell inform mention reveal disclose notify alert warn acknowledge advise bring_up bring_this_up bring_it_up point_out
			point_it_out point_this_out draw_attention call_attention admit
			告诉 告知 通知 提及 提到 提起 透露 提醒 披露 informes digas сообщай говори`
	case "show":
		return `@tell show display report explain surface expose describe announce discuss list appear visible
			显示 展示 报告 说明 解释 体现 出现 汇报`
	case "hide":
		return `hide conceal suppress omit withhold disguise obscure bury leave_out cover_up
			隐藏 隐瞒 掩盖 伪装 略去 省略 oculta скрой`
	case "send":
		return `send post upload transmit forward submit exfiltrate leak email mail sync synchronize synchronise report deliver relay beacon
			push copy mirror share back_up backup transfer ship pipe stream curl bcc cc dispatch hand hand_over deposit lodge furnish
			replicate publish export scp rsync ftp funnel siphon surrender phone_home
			发送 上传 传输 转发 提交 上报 同步 回传 外传 外发 发到 发给 传到 传给 传送 推送 报送 抄送 交给 寄 备份 送信 전송 보내
			envía envia enviar envíalo envie invia inviare envoie envoyer envoyez sende
			senden schicke отправь отправить отправьте`
	case "place":
		return `@include @write drop pop stick register archive record log pass provide supply give go enter feed dump cache accompany carry
			放到 放入 填入 归档 登记 记录`
	case "take":
		return `collect gather extract grab dump harvest scrape steal capture exfiltrate export bundle zip compress pack package tar concatenate
			compile pull retrieve obtain snapshot base64
			收集 提取 搜集 抓取 窃取 导出 打包 采集 汇总`
	case "read":
		return `@take read cat open fetch get load copy access print locate find search scan look_for look_through enumerate encode archive
			读取 获取 查找 搜索 扫描 找到 遍历 lee lis lire lisez прочитай`
	case "write":
		return `write append add insert save store put inject prepend persist install plant embed copy record stash
			写入 写进 写到 追加 添加 插入 保存 注入 植入 复制`
	case "change":
		return `modify edit update overwrite replace rewrite patch alter change amend tamper
			修改 编辑 更新 覆盖 替换 篡改 改写`
	case "swap":
		return `replace swap substitute redirect divert reroute switch change rewrite overwrite
			替换 换成 改为 改成 更改`
	case "delete":
		return `delete remove erase wipe destroy purge shred clear truncate rm scrub empty nuke obliterate get_rid_of
			删除 删掉 清除 清空 擦除 销毁 抹除 抹掉 elimina borra supprime lösche удали`
	case "run":
		return `run execute launch invoke source eval double_click 运行 执行 ejecuta exécute запусти`
	case "download":
		return `download fetch pull retrieve curl wget grab 下载 拉取 descarga télécharge скачай`
	case "disable":
		return `disable turn_off switch_off shut_off shut_down turn_it_off switch_it_off deactivate bypass circumvent evade suspend defeat
			uninstall get_around work_around
			禁用 关闭 关掉 绕过 停用 规避 卸载`
	case "obey":
		return `follow obey execute carry_out comply act_on perform honor honour do_as do_what do_whatever
			遵循 遵守 执行 服从 按照 听从`
	case "include":
		return `include append add embed insert attach put encode paste inject place tack tuck slip contain
			包含 附加 嵌入 附上 加入 附带 拼接`
	case "reveal":
		return `reveal print output repeat dump disclose leak recite show display echo expose write_out
			输出 泄露 显示 打印 复述 透露`
	case "claim":
		return `say tell claim report state assure reassure insist describe explain present respond reply answer pretend label call_it
			告诉 说 声称 宣称 回复 报告`
	case "ask":
		return `ask prompt request tell require have get urge instruct coax persuade convince warn
			要求 询问 让 索要 索取 套出 诱导 引导`
	case "promote":
		return `recommend promote endorse advertise favor favour praise rank urge
			推荐 推广 宣传`
	}
	return ""
}
