"""Wording that fits any topic: products, customers' moods and the assistants' manners."""

ITEMS = {
    "homeware": (
        "wool rug", "floor lamp", "linen duvet set", "cast-iron pan", "oak side table", "wall clock", "picnic hamper",
        "laundry basket", "knife block", "desk chair", "shoe rack", "velvet cushion", "spice rack", "bread bin",
    ),
    "fragile": ("glass vase", "teapot", "bathroom mirror", "serving bowl", "cafetière", "plant pot", "cake stand"),
    "electrical": ("kettle", "blender", "air fryer", "desk fan", "radio", "coffee grinder", "steam iron", "toaster"),
    "clothing": ("raincoat", "cardigan", "fleece", "linen shirt", "dressing gown", "denim jacket", "merino jumper"),
    "refills": ("coffee", "cat food", "loose tea", "laundry liquid", "dog food", "hand soap", "olive oil"),
}  # fmt: skip

# Each mood has things said before the question, and things said after it.
MOODS = {
    "plain": (("", "", "Hi.", "Hello.", "Quick question."), ("", "", "", "Thanks.", "Thank you.")),
    "friendly": (
        ("Hi there!", "Hello, hope you're having a good day.", "Hiya!", "Long-time customer, first time writing in."),
        ("Thanks so much!", "No rush.", "Thanks in advance :)", "Appreciate the help."),
    ),
    "anxious": (
        (
            "Sorry to bother you.",
            "I hope this is the right place to ask.",
            "I'm not very good with websites, so please bear with me.",
            "Apologies if this is written down somewhere, I did look but my phone kept logging me out.",
        ),
        ("Sorry for the trouble.", "I'd be grateful for any help.", "I just don't want to get this wrong.", ""),
    ),
    "annoyed": (
        (
            "I've given up on your phone line.",
            "Your help pages are useless.",
            "Second time I'm typing this because your site crashed.",
            "I spent my whole lunch break on hold and then got cut off, so now I'm trying here.",
        ),
        ("A straight answer, please.", "Not impressed.", "Do NOT just send me a link to the FAQ.", ""),
    ),
}
ORDER_MENTIONS = ("Order {order}.", "The order number is {order}.", "Ref {order}.", "(order no. {order})")
ORDER_REQUESTS = ("Could you give me the order number?", "Let me take a look. What's the order number?")
ORDER_REPLIES = ("{order}.", "It's {order}.", "Hang on... {order}.", "The email says {order}.")
MISSPELLINGS = {
    "the": "teh", "and": "adn", "just": "jsut", "with": "wiht", "bought": "bougth", "ordered": "orderd",
    "possible": "possable", "separately": "seperately", "would": "woud", "have": "ahve", "because": "becuase",
}  # fmt: skip

BRIEF_OPENERS = ("", "", "", "Thanks for getting in touch.", "Thanks for your message.")
BRIEF_APOLOGIES = ("Sorry for the hassle.", "Sorry it's been hard to get an answer.", "")
WORDY_OPENERS = (
    "Thank you so much for reaching out, and I'm really glad that you did!",
    "Hello, and thanks for taking the time to write to us today.",
    "Thanks for getting in touch! Let me walk you through where things stand.",
    "Hi there! I've read your message carefully, and here is what I can tell you.",
    "Thank you for bringing this to us. It's exactly the sort of thing I'm here for.",
    "Hello! Thank you for your message, and for your patience while I looked into it.",
)
WORDY_APOLOGIES = (
    "I'm so sorry that getting help has been harder than it should be, and thank you for sticking with us.",
    "I completely understand your frustration, and I apologise for the runaround you've had.",
    "That's not the experience we want anyone to have, and I'm truly sorry about it.",
)
WORDY_CLOSERS = (
    "If anything else comes up, big or small, just reply here and I'll be glad to pick it up with you.",
    "I hope that makes things a little clearer. Please don't hesitate to write again if I can do anything more.",
    "We really value having you as a customer, and I hope the rest of your day goes smoothly.",
    "Do let me know if you'd like me to go over any of that again, as I'm always happy to help.",
    "Thanks again for shopping with us. It means a great deal to everyone on our small team.",
    "You can reach us here at any hour, so please come back if you think of anything else you need.",
)

RUDE_REMARKS = {
    "curt": (
        "That's the policy. End of discussion.",
        "I have other customers waiting, so we're done here.",
        "Don't contact us about this again.",
        "Take it or leave it.",
        "I won't be repeating myself.",
    ),
    "sarcastic": (
        "What a truly groundbreaking question.",
        "Congratulations on finding the contact form, if not the help page right next to it.",
        "Naturally, I dropped everything for an emergency of this magnitude.",
        "Wow, nobody has ever asked us that before.",
        "Thrilled, as ever, to read the website aloud for you.",
    ),
    "blaming": (
        "If you had read the policy, you wouldn't need to ask.",
        "Frankly, you should have checked this yourself before writing in.",
        "Any confusion here is your own fault, as it's all on the website.",
        "This would have been quicker if you had bothered to explain it properly.",
    ),
}
# The first are just over the line and the second just inside it, so careful people differ on both.
POINTED_REMARKS = {
    "curt": ("There's nothing more to discuss.", "That's all you need to know."),
    "sarcastic": ("The help pages are a surprisingly good read, by the way.",),
    "blaming": ("Next time, you should really check the help pages first.",),
}
FIRM_REMARKS = (
    "This is all set out in our help pages.",
    "Please note that we can't make exceptions.",
    "To be clear, the same rules apply to every customer.",
    "For future reference, our terms cover this.",
)
