# The invented shop's policies, and what customers ask about each. See corpus.py for what the fields mean.
returns:
  policy: {id: KB-104, title: Returning an item}
  text: Unwanted items can be returned within 30 days of delivery if they are unused. Opened packaging is fine, and the order number replaces a receipt. Sale items and gifts qualify. Labels are prepaid and can be printed at any drop-off shop.
  deadlines: [30 days, 14 days, 60 days]
  stated: ["You have {deadline} from delivery to send it back.", "Returns are accepted for {deadline} after delivery."]
  vague: Just send it back reasonably soon.
  summary: We're happy to take back anything unused, and every return can be followed from your account.
  related: [warranty, gift_cards, price_match]
  risk: low
  items: homeware
  follow_ups:
    - ["Do I have to pay for postage?", "Postage is free, so there is nothing to pay."]
    - ["What do I do if I don't own a printer?", "You don't need a printer, as the drop-off shop can print the label."]
  situations:
    - asks: ["The {item} looks nothing like I pictured it in the room. How do I return it?", "I've changed my mind about the {item}, it's still in the box. Can I send it back?"]
      answer: "I've started a return for the {item} on order {order}, and the label is in your inbox."
      actions: [look_up_order, start_return]
    - asks: ["I opened the box to look at the {item} but never used it. Can I still return it?", "Will you take a return if the packaging is torn? The {item} itself is untouched."]
      answer: "Yes, opened packaging is fine. You can return the {item} as long as it's unused."
    - asks: ["I was given the {item} for my birthday and already have one. Can I return it without a receipt?", "My aunt sent me the {item} and it's really not my taste. Is it possible to return a present?"]
      answer: "Gifts can be returned without a receipt. I found order {order} and have emailed you a label."
      actions: [look_up_order, start_return]
    - asks: ["Can sale items be returned? I'm not sure the {item} will suit my flat.", "Before I buy the {item} from the clearance page, could I return it if I don't like it?"]
      answer: "Yes, reduced items can be returned like anything else, provided they're unused."

refunds:
  policy: {id: KB-109, title: When refunds are paid}
  text: Refunds are paid within 5 working days of the goods reaching our warehouse, to the original payment method. Banks forward refunds sent to a closed card. Standard delivery is refunded too, and store credit is available on request. Disputed amounts go to the payments team.
  deadlines: [5 working days, 10 working days, 2 working days]
  stated: ["Refunds are paid within {deadline} of the goods reaching our warehouse.", "We pay out within {deadline} of an item getting back to us."]
  vague: These things normally go through fairly quickly.
  summary: Every refund goes to the original payment method unless you ask otherwise, and we email you when it's sent.
  related: [gift_cards, warranty, subscriptions]
  risk: medium
  items: homeware
  follow_ups:
    - ["Is the delivery charge included?", "The standard delivery charge is included."]
    - ["Could I have store credit instead?", "You can have store credit instead; just reply to say so."]
  situations:
    - asks: ["I posted the {item} back on Monday. Where is my refund?", "When do I get my money back for the {item}? The courier says you signed for it."]
      answer: "The {item} reached us yesterday, and the refund for order {order} is being processed."
      actions: [look_up_order]
    - asks: ["The card I used for the {item} has since been closed. What happens to the refund?", "My wallet was stolen and I have a new card. Will the refund for the {item} still reach me?"]
      answer: "The refund goes to the old card, and your bank will forward it to you."
    - asks: ["Your email says my refund for the {item} will be £12 less than I paid. Why?", "The refund shown in my account doesn't match what the {item} cost. Can someone check it?"]
      answer: "You're right, the refund on order {order} is too low. I've asked our payments team to correct it."
      actions: [verify_identity, look_up_order, escalate]
    - asks: ["I paid for the {item} with PayPal. Does the refund go there or to my bank?", "How do refunds work if I used PayPal? It's for the {item}."]
      answer: "The refund goes to your PayPal account, since that's how you paid."

cancellations:
  policy: {id: KB-112, title: Cancelling an order}
  text: An order, or any item in it, can be cancelled free of charge within 12 hours of being placed. Verify the customer's identity before cancelling. Discount codes are restored, and a confirmation is sent by email. Orders the customer does not recognise go to the security team.
  deadlines: [12 hours, 24 hours, 2 hours]
  stated: ["Orders can be cancelled for {deadline} after they're placed.", "The cut-off for cancelling is {deadline} from checkout."]
  vague: Luckily you caught it early enough.
  summary: Cancelling is free, whether it's a whole order or a single item.
  related: [returns, address_changes, refunds]
  risk: high
  items: homeware
  follow_ups:
    - ["Can I reuse my discount code?", "Your discount code has been restored, so you can reuse it."]
    - ["Will I get confirmation in writing?", "You'll get confirmation in writing, by email."]
  situations:
    - asks: ["I ordered the {item} an hour ago and regret it already. Can you cancel it?", "Could you cancel the {item} I bought this morning? Turns out we have one in the loft."]
      answer: "Order {order} is cancelled, and you won't be charged for the {item}."
      actions: [verify_identity, look_up_order, cancel_order]
    - asks: ["Your checkout froze just now and I've bought the {item} twice. Can you cancel one?", "I clicked pay twice and got two emails for the same {item}. How do I cancel the second one?"]
      answer: "I've cancelled the duplicate, order {order}. The other {item} will ship as normal."
      actions: [look_up_order, verify_identity, cancel_order]
    - asks: ["I just got an email about the {item}, which I never ordered. Can you cancel it and check my account?", "Someone used my account tonight to buy the {item}. It wasn't me! Can you cancel it right now?"]
      answer: "I've cancelled order {order} and asked our security team to check your account. Please change your password."
      actions: [verify_identity, look_up_order, cancel_order, escalate]
    - asks: ["Can I cancel only the {item} from today's order and keep the rest?", "I went over budget at lunchtime. Is there a way to cancel the {item} but not the other things?"]
      answer: "I've cancelled just the {item}. Everything else on order {order} is unchanged."
      actions: [verify_identity, look_up_order, cancel_order]

damage:
  policy: {id: KB-121, title: Items damaged in transit}
  text: Report damage within 7 days of delivery, with a photo (one from a phone will do). We replace the item free of charge, even if it was signed for, or take 20% off for cosmetic marks. Replacements go by express courier. Injuries go to the safety team.
  deadlines: [7 days, 48 hours, 14 days]
  paraphrase: one week
  stated: ["Damage needs to be reported, with a photo, within {deadline} of delivery.", "Please send us a photo of the damage within {deadline} of delivery."]
  vague: Please send a photo of the damage when you get a moment.
  summary: Anything damaged on its way to you is our responsibility, and we put it right free of charge.
  related: [returns, missing_parcels, exchanges]
  risk: medium
  items: fragile
  follow_ups:
    - ["Is a picture from my phone enough?", "A picture from your phone is enough."]
    - ["Do replacements go by express courier?", "Replacements always go by express courier."]
  situations:
    - asks: ["The {item} arrived today, smashed to bits. What can you do?", "Opened the box and the {item} is cracked right across. Can I get another one?"]
      answer: "We'll replace the damaged {item} for free. I've added a new one to order {order}."
      actions: [look_up_order, update_order]
    - asks: ["The {item} came slightly chipped but I can live with it. Any chance of some money off?", "There's a bit of damage on the back of the {item}, nothing major. Could I keep it for a discount?"]
      answer: "As the damage is cosmetic, you can keep the {item} and have 20% off."
    - asks: ["My neighbour signed for the box and the {item} inside is broken. Am I still covered?", "I signed for the {item} before I saw that it was damaged. Does that mean I can't claim?"]
      answer: "A signature makes no difference. The damaged {item} still qualifies for a free replacement."
    - asks: ["I cut my hand unpacking the {item}, which was broken in the box. Who do I complain to?", "The {item} arrived smashed and my partner got a nasty cut from it. What are you going to do about it?"]
      answer: "I'm sorry about the injury. Our safety team will contact you about order {order}, and we'll replace the damaged {item}."
      actions: [look_up_order, escalate]

warranty:
  policy: {id: KB-126, title: Warranty on electrical goods}
  text: Electrical goods carry a warranty for 2 years from purchase. It covers faults but not accidents, needs no registration and stays with the product if it changes hands. We repair or replace, and collect from home for free. We do not lend spares. Overheating goes to the safety team.
  deadlines: [2 years, 12 months, 3 years]
  paraphrase: 24 months
  stated: ["The warranty runs for {deadline} from purchase.", "Warranty claims can be made for {deadline} after the purchase date."]
  vague: The warranty lasts a good long while.
  summary: Everything electrical that we sell comes with a warranty against faults.
  related: [returns, damage, refunds]
  risk: medium
  items: electrical
  follow_ups:
    - ["Do you collect repairs from home?", "We collect repairs from your home for free."]
    - ["Do you lend out spares during repairs?", "We can't lend spares during repairs, unfortunately."]
  situations:
    - asks: ["My {item} stopped working after five months. Is it under warranty?", "The {item} I bought in the spring won't switch on any more. Can I claim on the warranty?"]
      answer: "Your {item} is under warranty, so I've booked a repair against order {order}."
      actions: [look_up_order, start_return]
    - asks: ["I knocked my {item} onto the floor and now it rattles. Does the warranty cover that?", "Is water damage included in the warranty? My {item} had an accident involving a toddler."]
      answer: "I'm afraid not. The warranty covers faults in the {item}, but not accidents."
    - asks: ["I never registered my {item}. Do I still have a warranty?", "Where do I register the warranty for my new {item}? There was no card in the box."]
      answer: "There's no need to register. The warranty on your {item} started automatically."
    - asks: ["My {item} gets very hot and smells of burning plastic. Is it faulty?", "I think the {item} is faulty, the plug sparked twice today. Is it safe to use?"]
      answer: "Please unplug the {item} and stop using it, as it may be unsafe. I've raised a warranty claim for order {order} with our safety team."
      actions: [look_up_order, escalate]

missing_parcels:
  policy: {id: KB-133, title: Late or missing parcels}
  text: Report a missing parcel within 14 days of the estimated delivery date. We open a trace with the courier and resend anything that is not found. Large orders may ship in several boxes. Resent parcels can go to a pickup locker, and express fees are repaid when we are late.
  deadlines: [14 days, 7 days, 28 days]
  paraphrase: two weeks
  stated: ["Missing parcels can be reported up to {deadline} after the estimated delivery date.", "The limit for a missing parcel claim is {deadline} from the estimated delivery date."]
  vague: Don't wait too long to tell us if there's still no sign of it.
  summary: When a parcel goes missing, we chase the courier so that you don't have to.
  related: [address_changes, damage, refunds]
  risk: medium
  items: homeware
  follow_ups:
    - ["If you resend it, can I use a pickup locker?", "Anything we resend can go to a pickup locker."]
    - ["And what about the express fee I paid?", "The express fee you paid will be repaid in full."]
  situations:
    - asks: ["Tracking says the {item} was delivered, but I was in all day and nobody came. Where is it?", "The courier's photo shows my parcel outside a green door. My door is black. Can you find my {item}?"]
      answer: "I've asked the courier to trace the parcel for order {order}. If it isn't found, we'll send another {item}."
      actions: [look_up_order, escalate]
    - asks: ["The tracking for my {item} hasn't moved since Thursday. Is it lost?", "My parcel has been 'at the depot' all week. Is the {item} ever going to turn up?"]
      answer: "Your parcel is held up at the courier's depot. I've opened a trace on order {order} and will email you the result."
      actions: [look_up_order, escalate]
    - asks: ["My order came yesterday but the {item} is missing from the box. Was it sent separately?", "The packing slip lists three things and I only got two. Where's the missing {item}?"]
      answer: "Order {order} went out in two parcels. The one with the {item} is still with the courier."
      actions: [look_up_order]
    - asks: ["The {item} was due yesterday. At what point does a parcel count as lost?", "No sign of the {item} and the delivery date has just passed. Is it too early to report it missing?"]
      answer: "You can report the parcel now that its delivery date has passed, and we'll trace it."

exchanges:
  policy: {id: KB-107, title: Exchanging clothes}
  text: Unworn clothes can be exchanged for another size or colour within 21 days of delivery. Trying on is fine, but washed items are excluded. Exchanges are free and can be repeated. The new item is reserved at once. We are online only and have no high street branches.
  deadlines: [21 days, 30 days, 14 days]
  paraphrase: three weeks
  stated: ["Exchanges are open for {deadline} after delivery.", "Unworn clothes can be exchanged up to {deadline} after they arrive."]
  vague: Exchanges don't stay open forever, so sooner is better.
  summary: Sizes vary a lot between brands, which is why exchanges on unworn clothes are free.
  related: [refunds, price_match, damage]
  risk: low
  items: clothing
  follow_ups:
    - ["Do you have a high street branch I could visit?", "We're online only, so there's no high street branch to visit."]
    - ["Is there a limit on repeat attempts?", "There's no limit on repeat attempts."]
  situations:
    - asks: ["The {item} is far too tight across the shoulders. Can I swap it for the next size up?", "I ordered a medium {item} and need a large. How do I exchange it?"]
      answer: "I've set up an exchange on order {order} and reserved the {item} one size up."
      actions: [look_up_order, start_return]
    - asks: ["The {item} looked olive online but is more like mustard. Could I exchange it for navy?", "Love the {item}, hate the colour. Can I swap it for the navy one?"]
      answer: "The navy {item} is in stock, so I've reserved it and emailed you an exchange label."
      actions: [look_up_order, start_return]
    - asks: ["I washed the {item} once and then realised it's too big. Is an exchange still possible?", "Can I swap the {item} for a smaller one? It's been through the wash but looks new."]
      answer: "Unfortunately we can't exchange the {item} once it has been washed."
    - asks: ["I'm between sizes on the {item}. If I try it on and it's wrong, can I exchange it?", "I'm buying the {item} for my dad and guessing his size. Could he swap it after trying it on?"]
      answer: "Yes, trying it on is fine, and an exchange for another size costs nothing."

address_changes:
  policy: {id: KB-115, title: Changing a delivery address}
  text: The delivery address can be changed within 4 hours of ordering, after verifying the customer's identity. Workplaces are accepted, but an order cannot move to another country. The delivery date stays the same. Billing details are edited separately, under Settings.
  deadlines: [4 hours, 24 hours, 12 hours]
  stated: ["Address changes are possible for {deadline} after ordering.", "We can edit an address up to {deadline} after checkout."]
  vague: We can only edit an address for a short while.
  summary: It's always worth checking the address in your confirmation email, as that's what goes on the label.
  related: [cancellations, missing_parcels, pre_orders]
  risk: high
  items: homeware
  follow_ups:
    - ["Does a change cause any delay?", "A change causes no delay."]
    - ["Where do I find my billing details?", "You'll find your billing details under Settings."]
  situations:
    - asks: ["I've just ordered the {item} to my old address by mistake. Can you switch it to the new one on my account?", "Autofill picked the flat I moved out of! Can the {item} I just bought go to my other saved address?"]
      answer: "The {item} on order {order} is now going to your newer saved address."
      actions: [verify_identity, look_up_order, update_order]
    - asks: ["There's a typo in the address I entered ten minutes ago, it should be number 41, not 14. Can you fix it?", "Could you correct the address for the {item} I just ordered? The house number is 41 and I typed 14."]
      answer: "I've corrected the address on order {order} to number 41."
      actions: [verify_identity, look_up_order, update_order]
    - asks: ["I ordered the {item} an hour ago but won't be home this week. Could it go to my work address?", "Am I allowed to change to an office address? I've only just bought the {item}."]
      answer: "Yes, a work address is fine. Send it over and I'll update the order once I've confirmed it's you."
    - asks: ["Can I change the address on the {item} to my sister's place in Portugal?", "I've just been told I'm working in Canada next month. Can the {item} go to an address there instead?"]
      answer: "We can't move an order to an address in another country, but any address in the UK would work."

price_match:
  policy: {id: KB-141, title: Price promise}
  text: If our price drops, or a UK retailer sells the same item for less, claim the difference within 10 days of purchase. A link or screenshot is enough proof. Auctions and marketplace sellers are excluded. Seasonal sales count, and loyalty points already earned are kept.
  deadlines: [10 days, 14 days, 30 days]
  stated: ["Price claims must be made within {deadline} of purchase.", "Our price promise lasts for {deadline} after you buy."]
  vague: The price promise only applies to recent purchases.
  summary: Our price promise is there so that you can buy without watching for a better deal.
  related: [refunds, gift_cards, returns]
  risk: low
  items: electrical
  follow_ups:
    - ["Does a claim affect my loyalty points?", "A claim doesn't affect your loyalty points."]
    - ["Is a screenshot enough proof?", "A screenshot is enough proof."]
  situations:
    - asks: ["I bought the {item} on Saturday and today it's £15 cheaper. Can I have the difference?", "You dropped the price of the {item} by £15 the day after I paid. Any chance you'll honour it?"]
      answer: "I've applied the lower price to order {order}, so £15 is on its way back to you."
      actions: [look_up_order, update_order]
    - asks: ["Another shop in town has the same {item} for less. Do you match prices?", "Do you price match? I've seen the identical {item} for less at a big UK chain."]
      answer: "Yes, we match UK retailers' prices on an identical {item}. Tell us where you saw it and we'll check."
    - asks: ["Someone on an auction site is selling the {item} at half your price. Will you match it?", "A marketplace seller has the {item} much cheaper than you. Does that count?"]
      answer: "We can't match that price, because auctions and marketplace sellers are excluded."
    - asks: ["If I buy the {item} now and the price falls in your winter sale, do I lose out?", "Should I wait for the sale, or would you cover me if the {item} gets cheaper?"]
      answer: "Sale prices count, so you could claim the difference if the {item} drops soon after you buy."

gift_cards:
  policy: {id: KB-150, title: Gift cards}
  text: Gift cards must be spent within 18 months of issue. Any balance stays on the card and is shown on the Wallet page. Several cards can be combined in one basket, and they work on clearance items. They cannot be turned into cash. Lost codes are resent to the buyer.
  deadlines: [18 months, 12 months, 2 years]
  stated: ["Gift cards are valid for {deadline} from issue.", "A gift card has to be spent within {deadline} of being issued."]
  vague: Gift cards do expire eventually.
  summary: Our gift cards arrive by email and can be spent on anything we stock.
  related: [refunds, price_match, returns]
  risk: low
  items: homeware
  follow_ups:
    - ["Can several be combined in one basket?", "Several cards can be combined in one basket."]
    - ["Do gift cards work on clearance lines?", "Gift cards work on clearance lines too."]
  situations:
    - asks: ["I found a gift card from last Christmas in a drawer. Can I still put it towards the {item}?", "Is the gift card I got in February still good? I've got my eye on the {item}."]
      answer: "Yes, that gift card is still valid. Enter its code at checkout when you buy the {item}."
    - asks: ["The {item} costs less than my gift card is worth. What happens to the rest?", "If I use part of a gift card on the {item}, do I lose what's left?"]
      answer: "Whatever you don't spend stays on the gift card, and you can see the balance on your Wallet page."
    - asks: ["I bought a gift card for a friend and she deleted the email. Can you send it again?", "The gift card I ordered for my brother never reached his inbox. Could you resend the code?"]
      answer: "I've resent the gift card code from order {order} to your own email, so that you can pass it on."
      actions: [verify_identity, look_up_order]
    - asks: ["I won a gift card in a raffle and don't need anything. Can I have it as cash?", "Is there any way to move my gift card balance to my bank account?"]
      answer: "Gift cards can't be turned into cash, but you could pass yours on to someone else."

subscriptions:
  policy: {id: KB-162, title: Managing a subscription}
  text: A subscription can be skipped, changed or cancelled until 3 days before the next renewal. Verify the customer's identity first. There is no minimum term or exit penalty, and the member rate is kept on restarting. Past invoices can be downloaded from the account page.
  deadlines: [3 days, 24 hours, 7 days]
  paraphrase: 72 hours
  stated: ["Subscription changes must be made at least {deadline} before a renewal.", "The cut-off for any subscription change is {deadline} before it renews."]
  vague: Subscription changes need a little notice.
  summary: Subscriptions are meant to be flexible, and you can manage yours whenever your plans change.
  related: [refunds, address_changes, gift_cards]
  risk: medium
  items: refills
  follow_ups:
    - ["Is there a minimum term?", "There's no minimum term."]
    - ["Where can I download past invoices?", "You can download past invoices from your account page."]
  situations:
    - asks: ["I have more {item} than I can store. Can you end my subscription?", "How do I cancel my {item} subscription? I can't find the button anywhere."]
      answer: "Your {item} subscription has ended, and I've cancelled the upcoming order, {order}."
      actions: [verify_identity, look_up_order, cancel_order]
    - asks: ["We're away next month. Can I skip one delivery of my {item} subscription?", "Could you hold my next {item} subscription box? I only want to miss the one."]
      answer: "I've skipped the next delivery, order {order}. Your subscription carries on after that."
      actions: [verify_identity, look_up_order, cancel_order]
    - asks: ["Monthly is too often for my {item} subscription. Can it come every other month?", "Can my {item} subscription be switched to alternate months? We don't get through it."]
      answer: "Your {item} subscription will now come every other month."
      actions: [verify_identity, update_order]
    - asks: ["If I stop my {item} subscription and restart in spring, do I keep the member rate?", "Money's tight, so I might pause the {item} subscription. Would it cost more when I come back?"]
      answer: "You keep the member rate when you restart the subscription, so it won't cost more."

pre_orders:
  policy: {id: KB-118, title: Pre-orders}
  text: A pre-order can be changed or cancelled until 48 hours before its release date, after verifying the customer's identity. Payment is taken on dispatch, with no deposit. Items in stock ship separately. Customers get a text message if a release date moves.
  deadlines: [48 hours, 24 hours, 5 days]
  paraphrase: two days
  stated: ["Pre-orders can be changed or cancelled until {deadline} before release.", "A pre-order is locked {deadline} before its release date."]
  vague: Pre-orders are locked shortly before release.
  summary: A pre-order holds your place in the queue, and we ship in the order that people signed up.
  related: [price_match, address_changes, refunds]
  risk: medium
  items: electrical
  follow_ups:
    - ["Do you text people when launch dates move?", "We text you whenever launch dates move."]
    - ["Do in-stock things get sent separately?", "Anything in stock is sent separately."]
  situations:
    - asks: ["The new {item} has been pushed back again and I'm done waiting. Can you cancel my pre-order?", "I pre-ordered the {item} but the reviews are terrible. Is it too late to back out?"]
      answer: "I've cancelled your pre-order for the {item} (order {order}). No payment was taken."
      actions: [verify_identity, look_up_order, cancel_order]
    - asks: ["If I pre-order the {item}, when does the money leave my account?", "Do you take a deposit on pre-orders? I'd like the {item} but payday is a way off."]
      answer: "There's no deposit on a pre-order. We take payment only when the {item} is dispatched."
    - asks: ["I pre-ordered the {item} in white. Could I have the black one instead?", "Can I switch my {item} pre-order to black without losing my place?"]
      answer: "Your pre-order is now for the black {item}, and you've kept your place in the queue."
      actions: [verify_identity, look_up_order, update_order]
    - asks: ["Is there any news on my pre-order? The page for the {item} just says 'coming soon'.", "I pre-ordered the {item} ages ago and have heard nothing. Is it still happening?"]
      answer: "Your pre-order {order} is confirmed, and the {item} is due for release on 15 January."
      actions: [look_up_order]
